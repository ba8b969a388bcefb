import { sql } from "kysely";
import type { Postgres } from "../scripts/postgres.ts";
import { readSettings } from "../src/app/settings.ts";
import { openStorage } from "../src/app/storage.ts";
import { PRODUCT } from "../src/invoices/product.ts";
import { ReminderSender } from "../src/invoices/triggers/reminder-sender.ts";
import { unixSeconds } from "../src/platform/clock.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { median, whole } from "./harness/compare.ts";
import { walletOf } from "./harness/creators.ts";
import { emptyDatabase } from "./harness/stage.ts";

const DUE = 100;
const PASSES = 5;
const TARGET_MS = 100;
const WEEK = 7 * 86_400;

/** Each pass comes a week after the last, and finds another hundred invoices overdue. */
export async function reminders(
  postgres: Postgres,
  environment: Environment,
  open: number,
): Promise<void> {
  const settings = readSettings({ ...environment, DATABASE_URL: await emptyDatabase(postgres) });
  const storage = await openStorage(settings);
  const { db } = storage;
  let now = new Date();
  const start = unixSeconds(now);
  // Those that come due are spread over the whole table, as they would be.
  const stride = Math.max(1, Math.floor(open / (DUE * PASSES)));
  const funder = walletOf("funder");
  await sql`
    insert into invoices (
      id, due_date, discount_rate, funded_at, created_at, updated_at, version, was_read, status,
      freelancer, payer, token, amount, amount_funded, amount_paid, funder, funders, event_ids,
      next_reminder
    )
    select n, start + week * case when n % stride = 0 and n <= stride * ${DUE * PASSES}
        then 1 + n / stride % ${PASSES} else ${PASSES + 1} + n % 50 end - 1,
      300, start, start, start, 1, true, 'Funded', ${walletOf("freelancer")}, ${walletOf("payer")},
      ${settings.USDC_CONTRACT_ID}, 1000, 1000, 0, ${funder}, ${[funder]}::text[], '{}',
      'invoice_due_soon'
    from generate_series(1, ${Math.max(open, DUE * PASSES)}) n,
      (values (${start}::bigint, ${WEEK}::bigint, ${stride}::integer)) given (start, week, stride)
  `.execute(db);
  await sql`vacuum analyze invoices`.execute(db);
  await sql`checkpoint`.execute(db);
  const stream = { name: PRODUCT, contractId: "", createdAt: now, cursorLedger: 1, headLedger: 1 };
  await db.insertInto("chainStreams").values(stream).execute();

  const sender = new ReminderSender({ db, clock: () => now, settings });
  const times: number[] = [];
  for (let pass = 1; pass <= PASSES; pass++) {
    now = new Date((start + pass * WEEK) * 1000);
    await db.updateTable("chainStreams").set({ polledAt: now }).execute();
    const started = performance.now();
    await sender.runOnce();
    times.push(performance.now() - started);
    const sent = await db.selectFrom("events").select("id").distinct().execute();
    if (sent.length !== pass * DUE) throw new Error(`${sent.length} reminders in ${pass} passes.`);
  }
  await storage.close();

  const verdict = median(times) < TARGET_MS ? "met" : "MISSED";
  console.log(`\nA reminder pass over ${whole(open)} open invoices, ${DUE} of them due`);
  console.log(
    `  ${median(times).toFixed(1)} ms  (${times.map((time) => time.toFixed(1)).join(" ")})  ` +
      `target under ${TARGET_MS} ms: ${verdict}`,
  );
}
