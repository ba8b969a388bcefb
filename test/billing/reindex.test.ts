import { Registry } from "prom-client";
import { afterAll, expect, it } from "vitest";
import { Follower } from "../../src/chain/follower.ts";
import { findRestart } from "../../src/chain/rewind.ts";
import { followedContracts } from "../../src/app/products.ts";
import { catchUp } from "../chain/world.ts";
import { never, startShop } from "./shop.ts";

const shop = await startShop();
afterAll(shop.close);
const { chain, db, splitter } = shop;
const engine = { ...shop.engine, metrics: new Registry() };
const [target] = followedContracts(engine);
const merchant = await shop.newMerchant();

async function readAgain() {
  const { passphrase, oldestLedger: startLedger } = chain;
  const options = { ...engine, passphrase, startLedger, pageSize: 2, pollIntervalMs: 60_000 };
  const follower = new Follower({ ...options, indexer: target.indexer });
  chain.closeLedger();
  await follower.rewind(db, await findRestart({ ...options, ...target.indexer }, never));
  await catchUp(follower);
  await follower.finish();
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
  await db.transaction().execute((tx) => target.retire(tx, splitter.contractId));
  expect(await merchant.news()).toEqual(["charge.skipped", "mandate.revoked"]);
  await readAgain();
  expect(await merchant.news()).toEqual([]);
  const { token, slug } = merchant;
  expect((await shop.expectOk("GET", "/analytics/recent", { token })).tips).toHaveLength(2);
  expect((await shop.expectOk("GET", `/public/${slug}/recent`)).tips).toEqual([]);
});
