import { afterAll, afterEach, describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { never, PRICE, startShop } from "./shop.ts";

const shop = await startShop({ UNPAID_MANDATES_PER_DAY: "30" });
const { chain, token, follow, run } = shop;
afterEach(shop.reset);
afterAll(shop.close);

const health = () => shop.expectOk("GET", "/health/collector");
const collections = ({ wallet }) => Number(token.balance(wallet.address) / PRICE);

async function merchantWithMembers(count) {
  const merchant = await shop.newMerchant();
  const payer = shop.newPayer();
  for (let made = 0; made < count; made++) shop.schedule(merchant, payer);
  await follow();
  return merchant;
}

describe("the collector", () => {
  /** With a day's budget of about this many collections, and none of it spent. */
  async function collectorFor(count) {
    await merchantWithMembers(1);
    chain.passTime(DAY + MINUTE);
    await run();
    const fee = BigInt((await health()).feesLastDayRaw);
    await shop.reset();
    return shop.newCollector({ COLLECT_DAILY_FEE_BUDGET: fee * BigInt(count) });
  }

  it("keeps a share of the fee budget for a merchant whose charge is due later", async () => {
    const collector = await collectorFor(8);
    const crowded = await merchantWithMembers(12);
    chain.passTime(6 * HOUR);
    const quiet = await merchantWithMembers(1);
    chain.passTime(18 * HOUR + MINUTE);
    await run(collector);
    // More than half: what the other merchant cannot need is not kept for it.
    expect(collections(crowded)).toBeGreaterThan(4);
    expect((await health()).held).toEqual({ fee_share_spent: 12 - collections(crowded) });

    chain.passTime(6 * HOUR);
    await run(collector);
    expect(collections(quiet)).toBe(1);
  });

  it("lets merchants take turns, however long one's queue is", async () => {
    const [crowded, quiet] = [await merchantWithMembers(5), await merchantWithMembers(1)];
    chain.passTime(DAY + MINUTE);
    for (let ledgers = 0; ledgers < 2; ledgers++) {
      await follow();
      while ((await shop.jobs("collector")[0].runOnce(never)) === 0);
    }
    await follow();
    expect([collections(crowded), collections(quiet)]).toEqual([1, 1]);
  });
});

describe("unpaid mandates", () => {
  const entries = Array.from({ length: 50 }, (_, key) => [key, "x".repeat(500)]);
  const body = { amountRaw: String(PRICE), metadata: Object.fromEntries(entries) };

  it("are limited by their size for each account and day, cancelled or not", async () => {
    const [merchant, other] = [await shop.newMerchant(), await shop.newMerchant()];
    const { id } = await merchant.open(body);
    await merchant.call("POST", `/mandates/${id}/cancel`);
    const refused = await merchant.request("POST", "/mandates", { body });
    expect([refused.status, refused.body.error.code]).toEqual([429, "TOO_MANY_UNPAID_MANDATES"]);
    await other.open(body);

    chain.passTime(DAY + MINUTE);
    await merchant.open(body);
  });

  it("stop counting once they are paid", async () => {
    const merchant = await shop.newMerchant();
    shop.pay(await merchant.open(body), shop.newPayer());
    await follow();
    expect((await merchant.request("POST", "/mandates", { body })).status).toBe(201);
  });

  it("are deleted after thirty days, unless any money came", async () => {
    const merchant = await shop.newMerchant();
    const [unpaid, paid, paidLate] = [
      await merchant.open(),
      await merchant.open(),
      await merchant.open(),
    ];
    const kept = async () => (await merchant.call("GET", "/mandates")).data.map(({ id }) => id);
    async function pass(time) {
      chain.passTime(time);
      await follow();
      for (const pruner of shop.jobs("mandate pruner")) await pruner.runOnce(never);
    }
    shop.pay(paid, shop.newPayer());
    await pass(2 * DAY);
    shop.pay(paidLate, shop.newPayer());
    await pass(27 * DAY);
    expect(await kept()).toEqual([paidLate.id, paid.id, unpaid.id]);
    await pass(2 * DAY);
    expect(await kept()).toEqual([paidLate.id, paid.id]);
  });
});

it("counts a daily charge exactly thirty times a month, however long a ledger takes", async () => {
  const merchant = await merchantWithMembers(0);
  // What a day comes to when the payer's page and the server measure the ledgers a little apart.
  const id = shop.schedule(merchant, shop.newPayer(), { periodLedgers: 17_281 });
  await merchant.subscribe();
  chain.passTime(DAY + MINUTE);
  shop.splitter.collectRecurring(id);
  await follow();
  const { monthlyAmountRaw } = await merchant.call("GET", "/analytics/members");
  expect(monthlyAmountRaw).toBe(String(2n * 30n * PRICE));
});
