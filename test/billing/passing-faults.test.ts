import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { acceptGaps } from "../../src/chain/stream.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { TIP_SPLITTER } from "../../src/payments/tip-splitter.ts";
import { never, startShop } from "./shop.ts";

const shop = await startShop();
const { chain, db, follow, run } = shop;
const { faults } = shop.rpc;
afterEach(async () => {
  await acceptGaps(db, TIP_SPLITTER, shop.clock());
  await shop.reset();
});
afterAll(shop.close);

const RENEWED = ["charge.succeeded", "charge.scheduled"];

async function merchantWithChargeDue() {
  const merchant = await shop.newMerchant();
  const { payer } = await merchant.subscribe();
  chain.passTime(DAY);
  await follow();
  return { ...merchant, payer };
}

describe("a subscription renews, with no attempt used up, after", () => {
  /** The collector may throw, as it does for any node that fails. */
  async function expectRenewalAfter(fault) {
    const merchant = await merchantWithChargeDue();
    const stop = fault();
    for (let minutes = 0; minutes < 3; minutes++) {
      await run().catch(({ message }) => expect(message).toContain("Stellar RPC"));
      chain.passTime(MINUTE);
    }
    stop?.mockRestore();
    faults.clear();
    await run();
    expect(await merchant.news()).toEqual(RENEWED);
    expect((await merchant.charges())[1]).toMatchObject({ status: "succeeded", attempts: 1 });
  }

  /** The collector simulates `get_recurring`, `get_jar`, and then the collection itself. */
  function failCollection(simulationError) {
    let simulations = 0;
    return vi
      .spyOn(faults, "take")
      .mockImplementation((method) =>
        method === "simulateTransaction" && ++simulations === 3 ? { simulationError } : undefined,
      );
  }

  it.each(["Recurring", "Jar", "Allowance"])("minutes in which no %s can be read", (name) =>
    expectRenewalAfter(() => faults.failNext({ failedRead: name }, { times: Infinity })),
  );

  it.each([3, 13, 16, 22, 24, 48])("one simulation of the collection that says error %i", (code) =>
    expectRenewalAfter(() => failCollection(`HostError: Error(Contract, #${code})`)),
  );

  it("a full queue at the node", () =>
    expectRenewalAfter(() => failCollection("preflight queue full")));
});

it("still counts an attempt for a payer who has no trustline", async () => {
  const merchant = await merchantWithChargeDue();
  shop.token.setTrustline(merchant.payer, false);
  await run();
  expect((await merchant.charges())[0]).toMatchObject({ failureCode: "no_trustline" });
});

it("ends a subscription whose jar was made anew in a gap, at the second refusal", async () => {
  const merchant = await merchantWithChargeDue();
  shop.splitter.deleteJar(merchant.jarId);
  shop.splitter.createJar({ jarId: merchant.jarId, owner: merchant.wallet.address });
  chain.passTime(HOUR);
  chain.forgetBefore(chain.latestLedger);
  await run();
  expect(await merchant.news()).toEqual([]);
  chain.passTime(MINUTE);
  await run();
  expect(await merchant.news()).toEqual(["charge.skipped", "mandate.revoked"]);
});

it("logs a charge that is held because its fee is too high", async () => {
  await merchantWithChargeDue();
  await run(shop.newCollector({ COLLECT_MAX_FEE: 1000n }));
  expect(JSON.stringify(shop.logLines)).toMatch(/fee_too_high.*COLLECT_MAX_FEE/);
});

describe("an order whose day passes in a gap", () => {
  /** The node claims to have dropped two days of ledgers, which a later reindex can still read. */
  async function followPastGap() {
    chain.passTime(2 * DAY);
    const range = `${chain.latestLedger} - ${chain.latestLedger}`;
    const message = `startLedger must be within the ledger range: ${range}`;
    faults.failNext({ rpcError: { code: -32600, message } }, { method: "getEvents" });
    await follow();
  }

  it("completes once a reindex finds its payment, whatever came late meanwhile", async () => {
    const merchant = await shop.newMerchant();
    const [order, payer] = [await merchant.open(), shop.newPayer()];
    const startLedger = chain.latestLedger;
    shop.pay(order, payer);
    await followPastGap();
    shop.pay(order, shop.newPayer());
    await follow();
    expect(await merchant.news()).toEqual(["mandate.created", "charge.unexpected"]);
    // Or the payer's page would say that the payment did not count, and offer another.
    const checkout = await shop.expectOk("GET", `/v1/checkout/${order.id}`, { root: true });
    expect(checkout.followedLedger).toBeLessThanOrEqual(startLedger);

    await shop.readAgain(startLedger, () => shop.jobs("expirer")[0].runOnce(never));
    expect(await merchant.read(order)).toMatchObject({ status: "completed", payer });
  });

  it("expires once the gap is accepted, and holds up no later order", async () => {
    const merchant = await shop.newMerchant();
    const order = await merchant.open();
    await followPastGap();
    chain.passTime(HOUR);
    const later = await merchant.open();
    chain.passTime(DAY + MINUTE);
    await follow();
    expect((await merchant.read(order)).status).toBe("pending");
    expect((await merchant.read(later)).status).toBe("expired");

    await acceptGaps(db, TIP_SPLITTER, shop.clock());
    await follow();
    expect((await merchant.read(order)).status).toBe("expired");
  });
});
