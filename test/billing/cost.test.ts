import { sql } from "kysely";
import { afterAll, expect, it } from "vitest";
import { nextDue } from "../../src/billing/collector/queue.ts";
import { DAY } from "../../src/platform/clock.ts";
import { listTips } from "../../src/tips/books/reads.ts";
import { someWallet } from "../tips/world.ts";
import { DAILY, never, PRICE, startShop } from "./shop.ts";

const shop = await startShop();
const { chain, splitter, db } = shop;
afterAll(shop.close);

/** The queries that `work` makes on the database that it is given. */
async function queriesOf(work) {
  const queries = [];
  const watched = db.withPlugin({
    transformQuery: ({ node }) => (queries.push(node), node),
    transformResult: async ({ result }) => result,
  });
  await work(watched);
  return queries;
}

async function statementsOfNextPage() {
  await shop.stopIndexing();
  chain.closeLedger();
  const queries = await queriesOf(async (db) => {
    const indexer = await shop.newIndexer({ db });
    await indexer.runOnce(never);
    await indexer.finish();
  });
  return queries.length;
}

async function pagesReadBy(read) {
  const text = db.getExecutor().compileQuery((await queriesOf(read)).at(-1));
  const explain = { ...text, sql: `explain (analyze, buffers, format json) ${text.sql}` };
  const [{ Plan }] = Object.values((await db.executeQuery(explain)).rows[0])[0];
  return Plan["Shared Hit Blocks"] + Plan["Shared Read Blocks"];
}

it("takes as many statements for a page of thirty subscribers as for one of one", async () => {
  const merchant = await shop.newMerchant();
  await merchant.subscribe();
  const counts = [];
  for (const size of [1, 30]) {
    const schedules = [];
    for (let index = 0; index < size; index++) {
      const [mandate, payer] = [await merchant.open(DAILY), shop.newPayer()];
      shop.pay(mandate, payer);
      schedules.push(shop.schedule(mandate, payer));
    }
    const joining = await statementsOfNextPage();
    chain.passTime(DAY);
    await shop.follow();
    for (const id of schedules) splitter.collectRecurring(id);
    counts.push([joining, await statementsOfNextPage()]);
  }
  expect(counts[1]).toEqual(counts[0]);
  expect((await merchant.news()).filter((type) => type === "charge.succeeded")).toHaveLength(62);
});

it("finds the due schedule, and a public feed, without reading the rest", async () => {
  const merchant = await shop.newMerchant();
  splitter.tip({ from: someWallet(), jarId: merchant.jarId, amount: PRICE });
  const { mandate, scheduleId } = await merchant.subscribe();
  await sql`
    insert into schedules
    select (jsonb_populate_record(s, jsonb_build_object('id', 1000 + n, 'collect_from', 1e9::int))).*
    from schedules s, generate_series(1, 20000) n where id = ${scheduleId}`.execute(db);
  await sql`
    insert into tips
    select (jsonb_populate_record(t, jsonb_build_object('event_id', event_id || n))).*
    from tips t, generate_series(1, 20000) n where message = ${mandate.reference}`.execute(db);
  await sql`analyze`.execute(db);
  const { book } = await db
    .selectFrom("creators")
    .select("book")
    .where("id", "=", merchant.id)
    .executeTakeFirst();

  expect(await pagesReadBy((db) => nextDue(db, chain.latestLedger))).toBeLessThan(30);
  for (const withPayments of [false, true]) {
    const feed = (db) => listTips(db, book, { limit: 20, withPayments });
    expect(await feed(db)).toHaveLength(withPayments ? 20 : 1);
    expect(await pagesReadBy(feed)).toBeLessThan(40);
  }
});
