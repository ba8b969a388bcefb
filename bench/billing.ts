import { sql } from "kysely";
import type { Postgres } from "../scripts/postgres.ts";
import { nextDue } from "../src/billing/collector/queue.ts";
import type { Db } from "../src/platform/database/database.ts";
import { eachRound, median, report, verdict, whole } from "./harness/compare.ts";
import { addCreators, slugOf, walletOf } from "./harness/creators.ts";
import { emptyDatabase, expectCount, setStage, TIDY_UP, withStorage } from "./harness/stage.ts";

const DUE = 500;
const FEW = 1000;
const LEDGER = 1_000_000;
const PERIOD = 518_400;
const TARGET_RATIO = 1.5;

export async function billing(postgres: Postgres, scale: number): Promise<void> {
  const stage = await setStage();
  const many = Math.max(FEW, Math.round(100_000 * scale));
  console.log(`\nFinding ${DUE} due charges, one by one as the collector does`);
  const medians: number[] = [];
  for (const active of [FEW, many]) {
    const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
    await addCreators(environment, 1);
    const times = await withStorage(environment, async ({ db }) => {
      await addMandates(db, active);
      // The first pass warms the code up, which would count against the smaller table.
      await findAllDue(db, active);
      return eachRound(() => findAllDue(db, active));
    });
    report(`among ${whole(active)} active mandates`, times, "ms");
    medians.push(median(times));
  }
  await stage.close();
  const [amongFew = 0, amongMany = 0] = medians;
  const ratio = amongMany / amongFew;
  console.log(
    `  ${ratio.toFixed(2)} times as long, target ${TARGET_RATIO}: ${verdict(ratio <= TARGET_RATIO)}`,
  );
}

/** Monthly subscriptions, whose next charges are spread over the coming month. */
async function addMandates(db: Db, count: number): Promise<void> {
  const merchant = slugOf(0);
  await sql`
    insert into schedules (
      id, event_id, supporter, jar_id, jar_owner, amount, message, period_ledgers, period_seconds,
      next_due_ledger, collect_from, cancelled, may_join, collecting, failures
    )
    select n, n, md5(n::text), ${`@${merchant}`}, ${walletOf(merchant)}, 50000000, 'ref_' || n,
      period, 5 * period, due, due, false, false, true, 0
    from generate_series(1, ${count}) n, cast(${PERIOD} as bigint) period,
      lateral (select ${LEDGER} + 1 + n::bigint * 7919 % period as due) next`.execute(db);
  await sql`
    insert into mandates (
      id, merchant, status, is_membership, jar_id, jar_owner, payer, amount, period_ledgers,
      period_seconds, metadata, reference, schedule_id, charges_paid, sequence, created_at
    )
    select 'mnd_' || id, ${merchant}, 'active', false, jar_id, jar_owner, supporter, amount,
      period_ledgers, period_seconds, '{}', message, id, 1, 4, now()
    from schedules`.execute(db);
}

/** Makes some due, from all over the table, and answers the milliseconds spent on finding them. */
async function findAllDue(db: Db, active: number): Promise<number> {
  const stride = Math.floor(active / DUE);
  await sql`
    update schedules set collect_from = ${LEDGER} - id / ${stride}
    where id % ${stride} = 0 and id <= ${stride * DUE}`.execute(db);
  for (const statement of TIDY_UP) await sql.raw(statement).execute(db);

  let spent = 0;
  for (let found = 0; ; found++) {
    const startedAt = performance.now();
    const due = await nextDue(db, LEDGER);
    spent += performance.now() - startedAt;
    if (!due) {
      expectCount("due charges", found, DUE);
      return spent;
    }
    const collected = { collectFrom: LEDGER + PERIOD };
    await db.updateTable("schedules").set(collected).where("id", "=", due.id).execute();
  }
}
