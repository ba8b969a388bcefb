import { existsSync, readdirSync, readFileSync } from "node:fs";
import { scValToNative, StrKey, xdr } from "@stellar/stellar-sdk";
import { describe, expect, test } from "vitest";
import { useWorlds } from "./world.ts";

const FOLDER = new URL("../../../shared/data/invoice-events/", import.meta.url);
const TOKEN = "CBEPDNVYXQGWB5YUBXKJWYJA7OXTZW5LFLNO5JRRGE6Z6C5OSUZPCCEL";

/** The Soroban test host numbers the addresses that it makes. */
const party = (n) => StrKey.encodeContract(Buffer.from(n.toString(16).padStart(64, "0"), "hex"));

const TERMS = { token: TOKEN, amount: 1_000_000_000n, discountRate: 300, dueDate: 1_702_592_000 };
const between = (freelancer, payer) => ({
  ...TERMS,
  freelancer: party(freelancer),
  payer: party(payer),
});
const fundedBy = (n, fundedAt) => ({
  ...{ status: "Funded", funder: party(n), funders: [party(n)] },
  ...{ fundedAt, amountFunded: TERMS.amount },
});

/** A file without a trigger does not describe its invoice, so the contract is given it to read. */
const recordings = {
  "gen2-submitted": {
    trigger: "invoice_submitted",
    state: { ...between(3, 4), status: "Pending" },
  },
  "gen3-submitted": {
    trigger: "invoice_submitted",
    state: { ...between(5, 6), status: "Pending" },
  },
  "gen2-funded": {
    trigger: "invoice_funded",
    state: { ...between(3, 4), ...fundedBy(5, 1_700_000_000) },
  },
  "gen3-funded": {
    trigger: "invoice_funded",
    state: { ...between(5, 6), ...fundedBy(7, 1_700_000_850), dueDate: 1_702_592_850 },
  },
  "gen2-cancelled": {
    before: { status: "Pending" },
    state: { ...between(3, 4), status: "Cancelled" },
  },
  "gen3-lp-position-transferred": {
    before: fundedBy(6, 1_700_000_000),
    state: { ...between(4, 5), ...fundedBy(12, 1_700_000_000) },
  },
};

describe.runIf(existsSync(FOLDER))("events that the real contract emitted", () => {
  const newWorld = useWorlds();

  async function load(name) {
    const { events } = JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), "utf8"));
    const { contractId } = events.at(-1);
    const world = await newWorld({ contractId, token: TOKEN, generation: Number(name[3]) });
    return { world, events };
  }

  test("every file is covered", () => {
    const names = Object.keys(recordings).map((name) => `${name}.json`);
    expect(readdirSync(FOLDER).toSorted()).toEqual(names.toSorted());
  });

  test.each(Object.entries(recordings))("%s", async (name, { trigger, before, state }) => {
    const { world, events } = await load(name);
    // The read gives the state before the event, so the change can come only from the event.
    if (before) world.contract.seed({ ...state, ...before });
    world.chain.load(events);
    await world.follow();

    expect(await world.invoice(1)).toMatchObject(state);
    const parties = trigger ? [state.freelancer, state.payer, ...(state.funders ?? [])] : [];
    expect(await world.news()).toMatchObject(
      parties.map((recipient) => ({
        ...{ id: events.at(-1).id, type: trigger, recipient },
        body: { invoice: { id: 1, amount: "1000000000", status: state.status } },
      })),
    );
  });

  test.each(Object.keys(recordings))(
    "the sandbox lays out %s as the real one does",
    async (name) => {
      const { world, events } = await load(name);
      const id = world.submit();
      if (name.endsWith("cancelled")) world.contract.cancel(id);
      else if (!name.endsWith("submitted")) world.contract.fund(id, party(1));
      if (name.endsWith("transferred")) world.contract.transferPosition(id, party(2));
      world.chain.closeLedger();
      const ours = [...world.chain.history.eventsAfter("")].at(-1);
      expect(layoutOf(ours)).toEqual(layoutOf(events.at(-1)));
    },
  );
});

function layoutOf({ topic, value }) {
  const parse = (base64) => xdr.ScVal.fromXdr(base64, "base64");
  return {
    name: topic[0],
    topics: topic.map((each) => parse(each).type),
    data: parse(value).map.map(({ key, val }) => [scValToNative(key), val.type]),
  };
}
