import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { migrations } from "../../src/app/migrations.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { startApp } from "../support/app.ts";
import { claim, pagedIndexer, someWallet } from "./world.ts";

const TEN_DOLLARS = 100_000_000n;

let app;
beforeAll(async () => {
  app = await startApp();
});
afterAll(() => app.close());

let jars = 0;

/** A creator who is recipient number `place` of a jar with these shares tips it $10. */
async function tipOwnJar({ shares, place, from, ...contract }) {
  const { splitter, catchUp } = pagedIndexer(app, contract);
  const session = await app.signIn();
  const owner = session.wallet.address;
  const slug = `band${++jars}`;
  const splits = shares.map((bps, at) => ({ to: at === place ? owner : someWallet(), bps }));
  splitter.createJar({ jarId: `@${slug}`, owner, splits });
  await claim(app, session, slug);
  splitter.tip({ from: from ? splitter[from] : owner, jarId: `@${slug}`, amount: TEN_DOLLARS });
  await catchUp();
  return { slug, read: (path) => app.expectOk("GET", path, { token: session.token }) };
}

it.each([
  ["keeps their share", { shares: [3333, 6667], place: 0 }, "66670000"],
  ["still pays the fee", { shares: [5000, 5000], place: 0, feeBps: 100 }, "50500000"],
  ["is the fee's payee", { shares: [10_000], place: 0, feeBps: 100, from: "admin" }, "99000000"],
  ["is last, on the old contract", { shares: [7000, 3000], place: 1, generation: "B" }, "70000000"],
  ["is not last there", { shares: [7000, 3000], place: 0, generation: "B" }, "100000000"],
  ["is the only recipient there", { shares: [10_000], place: 0, generation: "B" }, "0"],
])("books and announces what moved when the tipper %s", async (_, jar, moved) => {
  const { slug, read } = await tipOwnJar(jar);
  const collaborators = await read("/analytics/collaborators");
  expect({
    total: (await read("/analytics/totals")).totalAmountRaw,
    day: (await read("/analytics/timeseries?days=1")).series[0].amountRaw,
    supporter: (await read("/analytics/top-supporters")).supporters[0].totalAmountRaw,
    history: (await read("/analytics/recent")).tips[0].amount,
    page: (await read(`/resolve/${slug}`)).recentTips[0].amount,
    announced: (await read("/notifications")).notifications[0].payload.amount,
  }).toEqual({
    total: moved,
    day: moved,
    supporter: moved,
    history: moved,
    page: moved,
    announced: moved,
  });
  expect(collaborators.unallocatedRaw).toBe(collaborators.feesRaw);
});

it("exports what moved, the fee and the creator's part in whole USDC", async () => {
  const figures = async ({ read }) =>
    (await read("/analytics/export")).split("\n")[1].split(",").slice(6, 9);
  const jar = { shares: [2500, 7500], place: 0, feeBps: 100 };
  expect(await figures(await tipOwnJar(jar))).toEqual(["7.525", "0.10", "0.00"]);
  expect(await figures(await tipOwnJar({ ...jar, from: "admin" }))).toEqual([
    "9.90",
    "0.00",
    "2.475",
  ]);
});

it("corrects the totals that release 0.1.0 booked", async () => {
  await tipOwnJar({ shares: [3333, 6667], place: 0 });
  const tables = ["tips", "book_totals", "book_days", "book_supporters"];
  const books = () =>
    Promise.all(
      tables.map(async (table) => {
        const read = sql.raw(`select * from ${table} order by book`);
        return (await read.execute(app.db)).rows;
      }),
    );
  const right = await books();
  // Each book here has one tip, which that release counted in full.
  const asBefore = [
    ...tables.map((table) => `update ${table} set amount = ${TEN_DOLLARS}`),
    "alter table tips drop column kept",
    "alter table past_tips drop column kept",
    "delete from ledgerbell_migrations where name = 'shares that tippers kept'",
  ];
  for (const statement of asBefore) await sql.raw(statement).execute(app.db);
  await migrate(app.db, migrations);
  expect(await books()).toEqual(right);
});
