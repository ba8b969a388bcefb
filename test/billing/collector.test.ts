import { Keypair } from "@stellar/stellar-sdk";
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { DAY, HOUR, later, MINUTE } from "../../src/platform/clock.ts";
import { connect } from "../chain/world.ts";
import { someWallet } from "../tips/world.ts";
import { LEDGERS_A_DAY, never, PRICE, startShop } from "./shop.ts";

const shop = await startShop({ METRICS_ENABLED: "true" });
const { chain, splitter, token, follow, run, newCollector } = shop;
const { faults } = shop.rpc;
const [collector] = shop.jobs("collector");
let merchant, mandate, payer, scheduleId;

beforeEach(async () => {
  merchant = await shop.newMerchant();
  ({ mandate, payer, scheduleId } = await merchant.subscribe());
  await pass(DAY);
});
afterEach(shop.reset);
afterAll(shop.close);

const RENEWED = ["charge.succeeded", "charge.scheduled"];

async function pass(time) {
  chain.passTime(time);
  await follow();
}

/** Signs and sends, but closes no ledger. */
async function turn(which = collector) {
  while ((await which.runOnce(never)) === 0);
}

const collections = () => Number(token.balance(merchant.wallet.address) / PRICE);
const health = () => shop.expectOk("GET", "/health/collector");
const spendAll = () => token.transfer(payer, someWallet(), token.balance(payer));

async function expectCollectedOnce() {
  await run();
  expect(collections()).toBe(1);
  expect(await merchant.news()).toEqual(RENEWED);
  expect((await merchant.charges())[1]).toMatchObject({ status: "succeeded", attempts: 1 });
}

it("collects what is due, and shows in health and metrics without its key", async () => {
  expect(await health()).toMatchObject({ status: "stalled", backlog: 1 });
  await expectCollectedOnce();
  const report = await health();
  expect(report).toMatchObject({ status: "ok", address: shop.key.publicKey(), backlog: 0 });
  expect(Number(report.feesLastDayRaw)).toBeGreaterThan(0);

  const metrics = await shop.expectOk("GET", "/metrics", { root: true });
  expect(metrics).toMatch(/^ledgerbell_collector_balance_xlm 9999/m);
  expect(metrics).toMatch(/^ledgerbell_collector_up 1$/m);
  expect(JSON.stringify([report, metrics, shop.logLines])).not.toContain(shop.key.secret());
});

it("collects one period at a time after an outage", async () => {
  await pass(5 * DAY);
  await expectCollectedOnce();
  await pass(23 * HOUR);
  await run();
  expect(collections()).toBe(1);
  await pass(HOUR);
  await run();
  expect(collections()).toBe(2);
});

describe("dunning", () => {
  it("retries on the schedule, then gives up", async () => {
    spendAll();
    for (const wait of [HOUR, 6 * HOUR, DAY, 3 * DAY]) {
      await run();
      await pass(wait - MINUTE);
      await run();
      expect(await merchant.news()).toEqual(["charge.failed"]);
      await pass(MINUTE);
    }
    await run();
    expect(await merchant.news()).toEqual(["charge.abandoned", "mandate.revoked"]);
    const [charge] = await merchant.charges();
    expect(charge).toMatchObject({ attempts: 5, failureCode: "insufficient_balance" });
  });

  it("pays the same charge once the payer has funds", async () => {
    spendAll();
    await run();
    const [{ id }] = await merchant.charges();
    token.mint(payer, PRICE);
    await pass(HOUR);
    await run();
    expect(await merchant.news()).toEqual(["charge.failed", ...RENEWED]);
    expect((await merchant.charges())[1]).toMatchObject({ id, attempts: 2, failureCode: null });
  });

  it("gives up at once without an allowance", async () => {
    shop.approve(payer, 0n);
    await run();
    expect(await merchant.news()).toEqual(["charge.abandoned", "mandate.revoked"]);
    expect((await merchant.charges())[0].failureCode).toBe("insufficient_allowance");
  });

  it("counts one attempt when two processes see the same failure", async () => {
    spendAll();
    await follow();
    await Promise.all([turn(), turn(newCollector())]);
    expect(await merchant.news()).toEqual(["charge.failed"]);
  });
});

describe("charges once, and uses up no attempt, through", () => {
  it("TRY_AGAIN_LATER", async () => {
    faults.busySends = 2;
    await turn();
    await turn();
    expect(chain.queue.isEmpty).toBe(true);
    await expectCollectedOnce();
  });

  it("a transaction that is dropped until it expires", async () => {
    faults.droppedSends = 1;
    await turn();
    await pass(2 * MINUTE);
    await expectCollectedOnce();
  });

  it("another schedule ahead of it whose transactions never land", async () => {
    const other = await shop.newMerchant();
    await other.subscribe();
    await pass(DAY + MINUTE);
    faults.droppedSends = 1;
    await turn();
    await pass(2 * MINUTE);
    await turn();
    await pass(MINUTE);
    expect([collections(), await other.news()]).toEqual([0, RENEWED]);
    await expectCollectedOnce();
  });

  it("a crash between signing and sending", async () => {
    await newCollector().runOnce(never);
    expect(chain.queue.isEmpty).toBe(true);
    await expectCollectedOnce();
  });

  it("a lost answer and a crash, with missed periods waiting", async () => {
    await pass(3 * DAY);
    faults.failNext("lostAnswer", { method: "sendTransaction" });
    await expect(turn(newCollector())).rejects.toThrow();
    for (let ledgers = 0; ledgers < 3; ledgers++) {
      chain.closeLedger();
      await turn(newCollector());
    }
    await expectCollectedOnce();
  });

  it("a second process", async () => {
    await pass(3 * DAY);
    const other = newCollector();
    for (let ledgers = 0; ledgers < 3; ledgers++) {
      await Promise.all([turn(), turn(other)]);
      chain.closeLedger();
    }
    await expectCollectedOnce();
  });

  it("someone else's collection that the follower has not read", async () => {
    await pass(3 * DAY);
    splitter.collectRecurring(scheduleId);
    chain.closeLedger();
    await turn();
    await expectCollectedOnce();
  });

  it("archived entries", async () => {
    splitter.archiveSchedule(scheduleId);
    splitter.archiveJar(merchant.jarId);
    await expectCollectedOnce();
  });

  it("an RPC outage", async () => {
    faults.failNext({ httpStatus: 503 }, { times: Infinity });
    await expect(turn()).rejects.toThrow();
    expect(await health()).toMatchObject({ status: "failing", problem: "rpc_unavailable" });
    faults.clear();
    await expectCollectedOnce();
  });

  it.each([
    ["unfunded", { COLLECTOR_SECRET_KEY: Keypair.random().secret() }],
    ["fee_budget_spent", { COLLECT_DAILY_FEE_BUDGET: 1000n }],
  ])("a collector that is %s", async (problem, settings) => {
    await run(newCollector(settings));
    expect(await health()).toMatchObject({ status: "failing", problem, backlog: 1 });
    await expectCollectedOnce();
  });

  it("a fee above the cap", async () => {
    await run(newCollector({ COLLECT_MAX_FEE: 1000n }));
    expect((await health()).held).toEqual({ fee_too_high: 1 });
    await pass(10 * MINUTE);
    await expectCollectedOnce();
    expect((await health()).held).toEqual({});
  });

  it("a transaction that fails in its ledger", async () => {
    await turn();
    spendAll();
    await run();
    expect((await health()).held).toEqual({ transaction_failed: 1 });
    expect(JSON.stringify(shop.logLines)).toContain("invokeHostFunctionTrapped");
    token.mint(payer, PRICE);
    await pass(HOUR);
    await expectCollectedOnce();
  });
});

describe("behind a load balancer whose nodes lag", () => {
  /** The node that tells the head is where the follower is, and the others are a ledger further. */
  async function turnWithLaggingHead() {
    chain.closeLedger();
    const balancer = vi.spyOn(faults, "take").mockImplementation((method) => {
      faults.lagLedgers = method === "getTransaction" ? 1 : 0;
    });
    await turn().finally(() => balancer.mockRestore());
    faults.clear();
  }

  it("leaves someone else's collection to the follower", async () => {
    splitter.collectRecurring(scheduleId);
    await turnWithLaggingHead();
    await expectCollectedOnce();
  });

  it("reports the collection that came just before a cancellation", async () => {
    splitter.collectRecurring(scheduleId);
    splitter.cancelRecurring(scheduleId);
    await turnWithLaggingHead();
    await follow();
    expect(await merchant.news()).toEqual([...RENEWED, "charge.skipped", "mandate.revoked"]);
  });

  it("takes no node's word on a schedule that changed after its last ledger", async () => {
    splitter.updateRecurring(scheduleId, { amount: PRICE });
    await follow();
    // The sandbox serves today's state, so this amount stands for the one before the change.
    splitter.updateRecurring(scheduleId, { amount: 2n * PRICE });
    faults.lagLedgers = 1;
    const standby = newCollector({}, connect([shop.rpc.url]));
    await expect(turn(standby)).rejects.toThrow("behind an event");
    expect(await merchant.news()).toEqual([]);
  });
});

describe("collects nothing", () => {
  async function expectNothingTaken(from = payer) {
    chain.closeLedger();
    await turn();
    await run();
    expect(token.balance(from)).toBe(100n * PRICE);
  }

  it("that was signed, but not sent, before the merchant cancelled", async () => {
    await collector.runOnce(never);
    await merchant.call("POST", `/mandates/${mandate.id}/cancel`);
    await expectNothingTaken();
    await pass(2 * MINUTE);
    await expectNothingTaken();
  });

  it.each([
    ["a new owner", () => splitter.transferJar(merchant.jarId, someWallet())],
    ["a new amount", () => splitter.updateRecurring(scheduleId, { amount: 2n * PRICE })],
  ])("for %s that the follower has not read", async (_name, change) => {
    change();
    await expectNothingTaken();
    expect(await merchant.news()).toEqual(["charge.skipped", "mandate.revoked"]);
  });

  it("past endsAt, while the mandate is not yet expired", async () => {
    splitter.cancelRecurring(scheduleId);
    const ending = await merchant.subscribe({ endsAt: later(shop.clock(), 25 * HOUR) });
    await pass(DAY);
    chain.passTime(2 * HOUR);
    await expectNothingTaken(ending.payer);
  });

  it("below the minimums, or for a jar that nobody has claimed", async () => {
    const member = shop.newPayer();
    splitter.createJar({ jarId: "@unclaimed", owner: someWallet() });
    shop.schedule(merchant, member, { amount: 4_999_999n });
    shop.schedule(merchant, member, { periodLedgers: LEDGERS_A_DAY - 1 });
    shop.schedule({ jarId: "@unclaimed" }, member);
    await pass(DAY + MINUTE);
    await run();
    await expectNothingTaken(member);
  });

  it("more from a schedule whose cancellation was lost in a gap, and revokes it", async () => {
    splitter.cancelRecurring(scheduleId);
    chain.passTime(HOUR);
    chain.forgetBefore(chain.latestLedger);
    await run();
    expect(await merchant.news()).toEqual(["charge.skipped", "mandate.revoked"]);
  });
});

it("counts a collection that was lost in a gap toward maxCharges", async () => {
  splitter.cancelRecurring(scheduleId);
  const limited = await merchant.subscribe({ maxCharges: 2 });
  await pass(DAY);
  splitter.collectRecurring(limited.scheduleId);
  chain.passTime(HOUR);
  chain.forgetBefore(chain.latestLedger);
  await run();
  await pass(2 * DAY);
  await run();
  expect(collections()).toBe(1);
  expect(await merchant.news()).toEqual(["charge.skipped", "mandate.completed"]);
});

it("collects a membership that began on a jar older than the mirror, once the jar is claimed", async () => {
  const owner = await shop.signIn();
  splitter.createJar({ jarId: "@old-jar", owner: owner.wallet.address });
  await follow();
  await shop.db.deleteFrom("jars").where("id", "=", "@old-jar").execute();
  shop.schedule({ jarId: "@old-jar" }, shop.newPayer());
  await follow();
  await shop.expectOk("POST", "/creators/claim", { token: owner.token, body: { slug: "old-jar" } });
  await pass(DAY + MINUTE);
  await run();
  expect(token.balance(owner.wallet.address)).toBe(PRICE);
});
