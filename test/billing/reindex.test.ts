import { Registry } from "prom-client";
import { afterAll, expect, it } from "vitest";
import { createConsumers } from "../../src/app/indexing.ts";
import { startShop } from "./shop.ts";

const shop = await startShop();
afterAll(shop.close);
const { chain, db, splitter } = shop;
const merchant = await shop.newMerchant();

async function readAgain() {
  chain.closeLedger();
  await shop.readAgain(chain.oldestLedger);
}

it("settles a payment that a reindex is the first to read, and announces nothing twice", async () => {
  await merchant.subscribe();
  shop.pay(await merchant.open(), shop.newPayer());
  await readAgain();
  expect((await merchant.news()).at(-1)).toBe("mandate.completed");
  await readAgain();
  expect(await merchant.news()).toEqual([]);
});

it("ends open mandates with their contract, and keeps payments private on a return to it", async () => {
  await db.transaction().execute(async (tx) => {
    const consumers = createConsumers({ ...shop.engine, metrics: new Registry() });
    for (const consumer of consumers) await consumer.retire(tx, splitter.contractId);
  });
  expect(await merchant.news()).toEqual(["charge.skipped", "mandate.revoked"]);
  await readAgain();
  expect(await merchant.news()).toEqual([]);
  const { token, slug } = merchant;
  expect((await shop.expectOk("GET", "/analytics/recent", { token })).tips).toHaveLength(2);
  expect((await shop.expectOk("GET", `/public/${slug}/recent`)).tips).toEqual([]);
});
