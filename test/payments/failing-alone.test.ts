import { sql } from "kysely";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { TipSplitterReader } from "../../src/chain/contracts/tip-splitter.ts";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { never, PRICE, startShop } from "../billing/shop.ts";
import { someWallet, totalOf } from "../tips/world.ts";

const shop = await startShop();
afterAll(shop.close);
afterEach(() => vi.restoreAllMocks());
const { chain, db, splitter } = shop;

const tip = ({ jarId }, amount) => splitter.tip({ from: someWallet(), jarId, amount });
const statusOf = async (merchant, order) => (await merchant.read(order)).status;
const publicTips = async ({ slug }) => (await shop.expectOk("GET", `/public/${slug}/recent`)).tips;

/** Gives each job a turn, as their loops would, while writes to `table` fail. */
async function whileUnwritable(table, work) {
  const alter = (change) => sql.raw(`alter table ${table} ${change}`).execute(db);
  await alter("add constraint broken check (false) not valid");
  chain.closeLedger();
  for (const job of ["follower", "consumer", "expirer"].flatMap(shop.jobs)) {
    while ((await job.runOnce(never).catch(() => 1)) === 0);
  }
  await work();
  await alter("drop constraint broken");
  await shop.follow();
}

it("books tips while billing fails, and expires no order that billing has yet to see paid", async () => {
  const merchant = await shop.newMerchant();
  const order = await merchant.open();
  shop.pay(order, shop.newPayer());
  tip(merchant, 7n);
  chain.passTime(2 * DAY);
  await whileUnwritable("charges", async () => {
    expect(await totalOf(shop, merchant)).toBe(String(PRICE + 7n));
    expect(await publicTips(merchant)).toMatchObject([{ amount: "7" }]);
    expect(await statusOf(merchant, order)).toBe("pending");
  });
  expect(await statusOf(merchant, order)).toBe("completed");
});

it("completes orders while the books fail", async () => {
  const merchant = await shop.newMerchant();
  const order = await merchant.open();
  shop.pay(order, shop.newPayer());
  await whileUnwritable("tips", async () => {
    expect(await statusOf(merchant, order)).toBe("completed");
    expect(await totalOf(shop, merchant)).toBe("0");
  });
  expect(await totalOf(shop, merchant)).toBe(String(PRICE));
  expect(await publicTips(merchant)).toEqual([]);
});

it("holds back only the jar that cannot be read, shows it, and keeps its order open", async () => {
  const [stuck, other] = [await shop.newMerchant(), await shop.newMerchant()];
  const [stuckOrder, otherOrder] = [await stuck.open(), await other.open()];
  await db.updateTable("jars").set({ splits: null }).where("id", "=", stuck.jarId).execute();
  const { getJar } = TipSplitterReader.prototype;
  vi.spyOn(TipSplitterReader.prototype, "getJar").mockImplementation(function (id, signal) {
    if (id === stuck.jarId)
      shop.rpc.faults.failNext({ simulationError: "HostError: Error(Budget, ExceededLimit)" });
    return getJar.call(this, id, signal);
  });
  const paidIn = chain.openLedger;
  shop.pay(stuckOrder, shop.newPayer());
  shop.pay(otherOrder, shop.newPayer());
  tip(other, 7n);
  chain.passTime(2 * DAY);
  await shop.follow();

  expect(await totalOf(shop, other)).toBe(String(PRICE + 7n));
  expect(await statusOf(other, otherOrder)).toBe("completed");
  expect(await statusOf(stuck, stuckOrder)).toBe("pending");
  const checkoutOf = ({ id }) => shop.expectOk("GET", `/v1/checkout/${id}`, { root: true });
  expect((await checkoutOf(stuckOrder)).followedLedger).toBeLessThan(paidIn);
  expect((await checkoutOf(otherOrder)).followedLedger).toBe(chain.latestLedger);
  expect(JSON.stringify((await shop.request("GET", "/health/indexer")).body)).toContain(
    stuck.jarId,
  );

  vi.restoreAllMocks();
  shop.rpc.faults.clear();
  chain.passTime(10 * MINUTE);
  await shop.follow();
  expect(await statusOf(stuck, stuckOrder)).toBe("completed");
  expect(await totalOf(shop, stuck)).toBe(String(PRICE));
});
