import { describe, expect, test } from "vitest";
import { decodeInvoiceEvent } from "../../src/chain/contracts/invoice.ts";
import { streamStatus } from "../../src/chain/status.ts";
import { forgetInvoices } from "../../src/invoices/state/store.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { emittedBy, struct, u64 } from "../../src/sandbox/chain/sc-values.ts";
import { running } from "../chain/world.ts";
import { BUYER, CO_FUNDER, FREELANCER, FUNDER, PAYER, useWorlds } from "./world.ts";

const newWorld = useWorlds();
const PARTIES = [FREELANCER, PAYER, FUNDER];

describe.each([1, 2, 3])("generation %i", (generation) => {
  test("the payload is ILN's webhook body, byte for byte, and then the token", async () => {
    const world = await newWorld({ generation });
    const submittedAt = world.now();
    const id = world.submit();
    world.pass(HOUR);
    world.contract.fund(id, FUNDER);
    await world.follow();

    const funded = (await world.news()).filter(({ type }) => type === "invoice_funded");
    const [, event] = world.chain.history.eventsAfter("");
    expect(
      funded.map((each) => [each.product, each.id, each.body.actor, each.body.subject]),
    ).toEqual([
      ["invoices", event.id, "freelancer", "Invoice #1 funded"],
      ["invoices", event.id, "payer", "Invoice #1 funding reminder"],
      ["invoices", event.id, "lp", "Invoice #1 funded"],
    ]);
    expect(funded[0].payload).toBe(
      JSON.stringify({
        trigger: "invoice_funded",
        actor: "freelancer",
        invoice: {
          ...{ id: 1, freelancer: FREELANCER, payer: PAYER, amount: "1000000000" },
          ...{ due_date: submittedAt + 30 * 86_400, discount_rate: 300, status: "Funded" },
          ...{ funder: FUNDER, funded_at: world.now() },
          ...{ created_at: submittedAt, updated_at: world.now() },
        },
        subject: "Invoice #1 funded",
        message:
          "Your invoice #1 for 100.00 USDC is fully funded, and is due on 1 Dec 2026, 00:00 UTC.",
        eventId: event.id,
        eventType: "funded",
        token: { address: world.token, symbol: "USDC", decimals: 7 },
      }),
    );
  });

  test.each([
    ["invoice_paid", (contract, id) => contract.pay(id)],
    ["invoice_defaulted", (contract, id) => contract.claimDefault(id, FUNDER)],
  ])("funding by 40 and 60 is announced once, and both funders get %s", async (trigger, end) => {
    const world = await newWorld({ generation });
    const id = world.submit({ amount: 100n });
    world.contract.fund(id, CO_FUNDER, 40n);
    await world.follow();
    expect(await world.told()).toEqual({ invoice_submitted: [FREELANCER, PAYER] });

    world.contract.fund(id, FUNDER, 60n);
    world.pass(31 * DAY);
    end(world.contract, id);
    await world.follow();
    const everyone = [FREELANCER, PAYER, CO_FUNDER, FUNDER];
    expect(await world.told()).toEqual({ invoice_funded: everyone, [trigger]: everyone });
  });

  test.each([1, 100])(
    "catching up by pages of %i shows each event's own state",
    async (pageSize) => {
      const world = await newWorld({ generation, pageSize });
      const id = world.submit();
      world.pass(HOUR);
      world.contract.fund(id, FUNDER, 1n);
      world.pass(HOUR);
      world.contract.fund(id, FUNDER);
      const fundedAt = world.now();
      world.pass(HOUR);
      world.contract.pay(id);
      await world.follow();

      const toPayer = (await world.news()).filter(({ recipient }) => recipient === PAYER);
      expect(toPayer.map(({ body }) => body.invoice)).toMatchObject([
        { status: "Pending", funder: null, funded_at: null },
        { status: "Funded", funder: FUNDER, funded_at: fundedAt, updated_at: fundedAt },
        { status: "Paid", funder: FUNDER, funded_at: fundedAt, updated_at: world.now() },
      ]);
    },
  );

  test("a failed read stores nothing, and the retry loses nothing", async () => {
    const world = await newWorld({ generation });
    const id = world.submit();
    world.contract.fund(id, FUNDER);
    world.pass(HOUR);
    world.contract.pay(id);
    world.chain.closeLedger();
    world.chain.forgetBefore(world.chain.latestLedger);

    world.node.faults.failNext({ httpStatus: 500 }, { method: "simulateTransaction" });
    await expect(world.follow()).rejects.toThrow("simulateTransaction");
    expect(await world.invoice(id)).toBeUndefined();

    world.clock.advance(MINUTE);
    await world.follow();
    const news = await world.news();
    expect(news.map(({ body }) => body.subject)).toEqual(
      ["paid", "paid", "has been paid"].map((text) => `Invoice #1 ${text}`),
    );
    expect(news[0].body.invoice).toMatchObject({ status: "Paid", discount_rate: 300 });
  });

  test("a rescan announces nothing twice and reads nothing, even with the journal gone", async () => {
    const world = await newWorld({ generation, pageSize: 2 });
    const id = world.submit();
    world.contract.fund(id, FUNDER);
    world.contract.pay(id);
    await world.follow();
    const before = await world.invoice(id);
    const reads = world.node.calls.simulateTransaction;
    await world.db.deleteFrom("events").execute();

    await world.rescan();
    expect(await world.news()).toEqual([]);
    expect(await world.invoice(id)).toEqual(before);
    expect(world.node.calls.simulateTransaction).toBe(reads);
  });

  test("events that come late are announced as they were, and only add a co-funder", async () => {
    const world = await newWorld({ generation });
    world.follower = world.newFollower({
      decode(raw) {
        const event = decodeInvoiceEvent(raw);
        if (event.kind === "funded") throw new Error("not in this release");
        return event;
      },
    });
    const id = world.submit();
    world.contract.fund(id, CO_FUNDER, 1n);
    world.contract.fund(id, FUNDER);
    world.pass(31 * DAY);
    world.contract.claimDefault(id, FUNDER);
    await world.follow();
    expect((await world.told()).invoice_defaulted).toEqual(PARTIES);

    await world.follower.finish();
    world.follower = world.newFollower();
    await world.follow();
    const news = await world.news();
    expect(news.map(({ type, body }) => [type, body.invoice.status])).toEqual(
      Array(4).fill(["invoice_funded", "Funded"]),
    );
    expect(await world.invoice(id)).toMatchObject({
      status: "Defaulted",
      funders: [FUNDER, CO_FUNDER],
    });
  });
});

test("an address with two roles is told once", async () => {
  const world = await newWorld();
  world.contract.fund(world.submit(), PAYER);
  await world.follow();
  const funded = (await world.news()).filter(({ type }) => type === "invoice_funded");
  expect(funded.map(({ body }) => body.actor)).toEqual(["freelancer", "payer"]);
});

test("the buyer of a position is told in place of its seller, across an upgrade", async () => {
  const world = await newWorld({ generation: 1 });
  const id = world.submit();
  world.contract.fund(id, FUNDER);
  world.contract.generation = 3;
  world.contract.transferPosition(id, BUYER);
  world.contract.dispute(id);
  await world.follow();
  expect(await world.told()).toEqual({
    invoice_submitted: [FREELANCER, PAYER],
    invoice_funded: PARTIES,
    invoice_disputed: [FREELANCER, PAYER, BUYER],
  });
});

test("messages use the token's own decimals and symbol, which are read once", async () => {
  const world = await newWorld({ decimals: 6, symbol: "EURC" });
  world.submit({ amount: 2_500_000n });
  await world.follow();
  await world.follower.finish();
  world.follower = world.newFollower();
  world.submit({ amount: 1n });
  await world.follow();

  const [first, , second] = await world.news();
  expect(first.body.message).toContain("for 2.50 EURC ");
  expect(second.body.message).toContain("for 0.000001 EURC ");
  expect(world.node.calls.simulateTransaction).toBe(2);
});

test.each([
  [{ symbol: "native" }, "100.00 XLM"],
  [{ symbol: "USD\r\nBcc: x" }, "1000000000 base units"],
  [{ decimals: 4_000_000_000 }, "1000000000 base units"],
])("a token that says %j is shown as %s", async (token, amount) => {
  const world = await newWorld(token);
  world.submit();
  await world.follow();
  expect((await world.news())[0].body.message).toContain(`for ${amount} `);
});

test("a due date at the end of time and the largest amount are stored", async () => {
  const world = await newWorld({ generation: 1 });
  const amount = 2n ** 127n - 1n;
  const id = world.submit({ dueDate: 2 ** 63, amount });
  await world.follow();
  expect(await world.invoice(id)).toMatchObject({ amount, dueDate: 253_402_300_799 });
  expect((await world.news())[0].body.message).toContain("31 Dec 9999");
});

test("a malformed event, or one of an invoice that does not exist, holds up no other", async () => {
  const world = await newWorld();
  const emit = (name) =>
    world.chain.submit([
      emittedBy(world.contract.contractId, { name, topics: [u64(9n)], data: struct({}) }),
    ]);
  emit("funded");
  emit("cancelled");
  world.submit();
  await world.follow();
  expect(await world.told()).toEqual({ invoice_submitted: [FREELANCER, PAYER] });
  expect(await streamStatus(world.db, "invoices")).toMatchObject({ undecodedEvents: 1 });
  expect(world.lines.join()).toContain('"invoiceId":9');
});

describe("invoices without events", () => {
  test("are found in batches, and a new process goes on where a failed one stopped", async () => {
    const world = await newWorld();
    for (let n = 0; n < 210; n++) world.contract.seed(world.terms());
    world.submit();
    await world.follow();
    await world.news();
    const finder = world.newFinder();
    await finder.runOnce(running);
    await finder.runOnce(running);
    const { faults, calls } = world.node;
    faults.failNext({ httpStatus: 500 }, { times: Infinity });
    await expect(finder.runOnce(running)).rejects.toThrow("simulateTransaction");
    expect(await world.invoice(12)).toBeDefined();
    expect(await world.invoice(11)).toBeUndefined();

    faults.clear();
    world.clock.advance(MINUTE);
    await world.follow();
    const before = calls.simulateTransaction;
    await world.find();
    // The failed batch may still have had reads under way.
    expect(calls.simulateTransaction - before).toBeLessThan(11 + 8);
    expect(await world.news()).toEqual([]);
    expect(await forgetInvoices(world.db)).toBe(211);
  });

  test("lose no announcement by being found just before their events are read", async () => {
    const world = await newWorld();
    await world.follow();
    const id = world.submit();
    world.contract.fund(id, FUNDER);
    world.contract.pay(id);
    await world.find();
    expect(await world.invoice(id)).toMatchObject({ status: "Paid" });

    await world.follow();
    expect(await world.told()).toEqual({
      invoice_submitted: [FREELANCER, PAYER],
      invoice_funded: PARTIES,
      invoice_paid: PARTIES,
    });
  });

  test("are read again after a gap in the ledgers", async () => {
    const world = await newWorld();
    const id = world.submit();
    world.contract.fund(id, CO_FUNDER, 1n);
    await world.follow();
    await world.find();

    world.contract.fund(id, FUNDER);
    const missed = world.submit();
    world.pass(HOUR);
    world.chain.skipLedgers(5);
    world.chain.forgetBefore(world.chain.latestLedger);
    await world.follow();
    await world.find();
    expect(await world.invoice(id)).toMatchObject({
      status: "Funded",
      funders: [CO_FUNDER, FUNDER],
    });
    expect(await world.invoice(missed)).toMatchObject({ status: "Pending" });
  });
});
