import fc from "fast-check";
import { Registry } from "prom-client";
import { afterAll, expect, it } from "vitest";
import { productsOn } from "../../src/app/products.ts";
import { eventId } from "../../src/chain/chain-event.ts";
import { decodeTipSplitterEvent } from "../../src/chain/contracts/tip-splitter.ts";
import { HOUR, later } from "../../src/platform/clock.ts";
import { someToken, someWallet } from "../tips/world.ts";
import { DAILY, never, PRICE, startShop } from "./shop.ts";

const shop = await startShop({ INDEXER_POLL_LIMIT: "3", CHARGE_RETRY_SCHEDULE: "1h" });
const { chain, splitter, token } = shop;
afterAll(shop.close);

const WEIGHTS = {
  ...{ order: 2, subscription: 2, checkout: 4, pay: 4, mispay: 2, schedule: 2, membership: 2 },
  ...{ collect: 4, cancel: 1, lower: 1, merchantCancels: 1, spendAll: 2, refill: 1, sellJar: 1 },
  ...{ hours: 2, day: 7, follow: 8, collector: 12, fault: 4, restart: 2, rescan: 1 },
};
const FAULTS = ["lostAnswer", "reset", { httpStatus: 503 }];
const METHODS = ["sendTransaction", "getTransaction", "simulateTransaction", "getEvents"];

const history = fc.array(
  fc.tuple(
    fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([name, n]) => Array(n).fill(name))),
    fc.nat(999),
  ),
  { minLength: 50, maxLength: 80 },
);

/** A mandate's events, with those of payments that nobody expected taken out. */
const CHARGING = "scheduled (failed )*";
const LEGAL = new RegExp(
  "^created (" +
    "activated succeeded completed |" +
    "(succeeded )?(expired |revoked )?|" +
    `(succeeded activated |activated succeeded )${CHARGING}(succeeded ${CHARGING})*` +
    "(succeeded completed |abandoned revoked |skipped (revoked|expired) )?" +
    ")$",
);

async function startJobs() {
  const engine = { ...shop.engine, metrics: new Registry() };
  const jobs = [];
  for (const product of productsOn(engine.settings))
    jobs.push(...(await product.create(engine)).jobs);
  const named = (name) => jobs.find((job) => job.name.includes(name));
  return {
    follower: await shop.newIndexer(),
    expirer: named("expirer"),
    collector: named("collector"),
  };
}

async function play(steps) {
  const merchant = await shop.newMerchant();
  const start = eventId(chain.openLedger, 0, 0, 0);
  const [mandates, schedules, payers] = [[], [], [shop.newPayer(), shop.newPayer()]];
  const [tipped, collectedByOthers] = [new Set(), new Set()];
  let soldAt = Infinity;
  await shop.stopIndexing();
  let jobs = await startJobs();

  const pick = (list, n) => list[n % list.length];
  const turn = (job) => job.runOnce(never).catch(() => undefined);
  const open = async (terms) => {
    const { status, body } = await merchant.request("POST", "/mandates", {
      body: { amountRaw: String(PRICE), ...terms },
    });
    if (status === 201) mandates.push(body);
    else expect(status).toBeOneOf([409, 503]);
  };
  /** The contract may refuse. */
  const onChain = (list, n, call) => {
    try {
      if (list.length > 0) call(pick(list, n), pick(payers, n >> 4));
    } catch (error) {
      if (error instanceof TypeError) throw error;
    }
  };
  const pay = (mandate, payer, changes?) => tipped.add(shop.pay(mandate, payer, changes));
  const schedule = (mandate, payer) => schedules.push(shop.schedule(mandate, payer));
  const termsOf = (n) =>
    pick([{}, { maxCharges: 2 }, { maxCharges: 3 }, { endsAt: later(shop.clock(), 60 * HOUR) }], n);

  const moves = {
    order: () => open({}),
    subscription: (n) => open({ ...DAILY, ...termsOf(n) }),
    async checkout(n) {
      await moves.subscription(n);
      onChain(mandates.slice(-1), n, (...both) => [pay(...both), schedule(...both)]);
    },
    pay: (n) => onChain(mandates, n, pay),
    mispay: (n) =>
      onChain(mandates, n, (mandate, payer) =>
        pay(
          mandate,
          payer,
          pick([{ amount: PRICE - 1n }, { token: someToken() }, { message: "" }], n),
        ),
      ),
    schedule: (n) => onChain(mandates, n, schedule),
    membership: (n) => onChain([merchant], n, schedule),
    collect: (n) =>
      onChain(schedules, n, (id) => collectedByOthers.add(splitter.collectRecurring(id))),
    cancel: (n) => onChain(schedules, n, (id) => splitter.cancelRecurring(id)),
    lower: (n) =>
      onChain(schedules, n, (id) => splitter.updateRecurring(id, { amount: PRICE / 2n })),
    merchantCancels: (n) =>
      mandates.length > 0 && merchant.request("POST", `/mandates/${pick(mandates, n).id}/cancel`),
    spendAll: (n) =>
      onChain(payers, n, (payer) => token.transfer(payer, someWallet(), token.balance(payer))),
    refill: (n) => token.mint(pick(payers, n), 10n * PRICE),
    sellJar(n) {
      if (n % 3 > 0 || soldAt < Infinity) return;
      chain.closeLedger();
      soldAt = chain.openLedger;
      splitter.transferJar(merchant.jarId, someWallet());
    },
    hours: () => chain.passTime(2 * HOUR),
    day: () => chain.passTime(25 * HOUR),
    async follow(n) {
      chain.closeLedger();
      for (let pages = n % 6; pages >= 0; pages--) await turn(jobs.follower);
      await turn(jobs.expirer);
    },
    async collector(n) {
      for (let turns = n % 6; turns >= 0; turns--) {
        await turn(jobs.collector);
        chain.closeLedger();
      }
    },
    fault: (n) => shop.rpc.faults.failNext(pick(FAULTS, n), { method: pick(METHODS, n) }),
    async restart() {
      await jobs.follower.finish();
      jobs = await startJobs();
    },
    async rescan() {
      await moves.restart();
      await jobs.follower.rewind(shop.db, { ledger: chain.openLedger, cursor: start });
    },
  };
  for (const [name, n] of steps) await moves[name](n);
  await jobs.follower.finish();
  await shop.reset();

  const tips = [...chain.history.eventsAfter(start)]
    .filter(({ contractId }) => contractId === splitter.contractId)
    .map(decodeTipSplitterEvent)
    .filter((event) => event?.kind === "tip");
  const payments = tips.filter(
    (tip) =>
      tip.ledger < soldAt &&
      tip.token === splitter.token &&
      (tip.message === "" ? !tipped.has(tip.txHash) : tip.amount >= PRICE),
  );
  const ours = tips.filter(({ txHash }) => !tipped.has(txHash) && !collectedByOthers.has(txHash));
  return { payments, ours, events: await merchant.events() };
}

it(
  "reports each payment once and in a legal order, whatever happens",
  { timeout: 300_000 },
  async () => {
    const seen = new Set();
    const hashes = (tips) => tips.map(({ txHash }) => txHash).toSorted();
    let collected = 0;

    const holds = fc.asyncProperty(history, async (steps) => {
      const { payments, ours, events } = await play(steps);
      const reportedAs = (...types) =>
        events.filter(({ type }) => types.includes(type)).map(({ data }) => data.txSignature);
      expect(reportedAs("charge.succeeded", "charge.unexpected").toSorted()).toEqual(
        hashes(payments),
      );
      // After its mandate had ended, a collection of ours would have been unexpected.
      expect(reportedAs("charge.succeeded")).toEqual(expect.arrayContaining(hashes(ours)));

      expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
      const mandateOf = ({ data }) => data.mandateId ?? data.id;
      for (const id of new Set(events.map(mandateOf))) {
        const own = events.filter((event) => mandateOf(event) === id);
        expect(own.map(({ sequence }) => sequence)).toEqual(own.map((_event, index) => index + 1));
        const story = own.map(({ type }) => `${type.split(".")[1]} `).join("");
        expect(story.replaceAll("unexpected ", "")).toMatch(LEGAL);
      }
      for (const { type } of events) seen.add(type);
      collected += ours.length;
    });
    await fc.assert(holds, { seed: 6, numRuns: 20, endOnFailure: true });

    expect(seen.size).toBe(11);
    expect(collected).toBeGreaterThan(10);
  },
);
