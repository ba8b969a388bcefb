import { sql } from "kysely";
import { afterAll, expect, it } from "vitest";
import { migrations } from "../../src/app/migrations.ts";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { LEDGERS_A_DAY, PRICE, startShop } from "../billing/shop.ts";

const shop = await startShop();
afterAll(shop.close);
const { chain, db, splitter } = shop;

it("goes on with the orders, subscriptions and members from before payments had tables", async () => {
  const merchant = await shop.newMerchant();
  const start = chain.latestLedger;
  const terms = { jarId: merchant.jarId, amount: PRICE, periodLedgers: LEDGERS_A_DAY, message: "" };
  const member = splitter.createRecurring({ ...terms, supporter: shop.newPayer() });
  const { scheduleId } = await merchant.subscribe();
  async function renew() {
    chain.passTime(DAY + MINUTE);
    for (const id of [member.id, scheduleId]) splitter.collectRecurring(id);
    await shop.follow();
  }
  await renew();
  const order = await merchant.open();
  await merchant.news();

  await sql`drop table payment_references, recurring_tips, examined_payments`.execute(db);
  await sql`delete from ledgerbell_migrations where name = 'payments'`.execute(db);
  await migrate(db, migrations);

  await shop.readAgain(start);
  expect(await merchant.news()).toEqual([]);
  shop.pay(order, shop.newPayer());
  await renew();
  expect(await merchant.news()).toEqual([
    ...["mandate.activated", "charge.succeeded", "mandate.completed"],
    ...["charge.succeeded", "charge.scheduled", "charge.succeeded", "charge.scheduled"],
  ]);
  expect((await shop.expectOk("GET", `/public/${merchant.slug}/recent`)).tips).toEqual([]);
});
