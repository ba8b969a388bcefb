import { sql } from "kysely";
import { z } from "zod";
import { lagInLedgers } from "../../chain/status.ts";
import { later, MINUTE } from "../../platform/clock.ts";
import type { Db, Tables } from "../../platform/database/database.ts";
import type { CheckParts } from "../../platform/health/check.ts";
import { rawAmount, timestamp } from "../../platform/http/fields.ts";
import { followerProgress } from "../progress.ts";
import { PROBLEMS } from "../schema.ts";
import { feesOfLastDay } from "./transactions.ts";

const SILENT_AFTER = 5 * MINUTE;

export const collectorHealthShape = z.object({
  status: z
    .enum(["ok", "failing", "stalled", "off"])
    .describe("`stalled`: this process has the key, but no collector has run for five minutes."),
  problem: z.enum([...PROBLEMS, "fee_too_high"]).nullable(),
  address: z.string().nullable().describe("The account that pays the fees."),
  balanceRaw: rawAmount.nullable().describe("What it can spend, in stroops."),
  feesLastDayRaw: rawAmount.describe("In stroops."),
  backlog: z.int().describe("Charges that are due."),
  held: z
    .record(z.string(), z.int())
    .describe("Charges that are put off through no fault of their payers, by cause."),
  reportedAt: timestamp.nullable(),
});

export type CollectorHealth = z.infer<typeof collectorHealthShape>;

export async function reportStatus(db: Db, status: Tables["collectorStatus"]): Promise<void> {
  await db
    .insertInto("collectorStatus")
    .values(status)
    .onConflict((conflict) => conflict.expression(sql`(true)`).doUpdateSet(status))
    .execute();
}

/** Read from the database, so a process without the key reports on the one that has it. */
export async function collectorHealth({
  db,
  clock,
  settings,
}: CheckParts): Promise<CollectorHealth> {
  const now = clock();
  const row = await db.selectFrom("collectorStatus").selectAll().executeTakeFirst();
  const isRunning = row !== undefined && now < later(row.reportedAt, SILENT_AFTER);
  const holds = await held(db);
  const unfunded = row?.balance === 0n ? "unfunded" : undefined;
  // The fee is much the same for every charge, so the others will be held too.
  const tooDear = holds.fee_too_high ? "fee_too_high" : undefined;
  const problem = (isRunning && (row.problem ?? unfunded ?? tooDear)) || null;
  const whenSilent = settings.COLLECTOR_SECRET_KEY === undefined ? "off" : "stalled";
  return {
    status: isRunning ? (problem ? "failing" : "ok") : whenSilent,
    problem,
    address: row?.address ?? null,
    balanceRaw: row?.balance ?? null,
    feesLastDayRaw: await feesOfLastDay(db, now),
    backlog: await backlog(db, now),
    held: holds,
    reportedAt: row?.reportedAt ?? null,
  };
}

/** By the ledger that the time implies, so that it grows while RPC is down. */
async function backlog(db: Db, now: Date): Promise<number> {
  const progress = await followerProgress(db);
  const ledger = progress ? (progress.cursorLedger ?? 0) + lagInLedgers(progress, now) : 0;
  const { rows } = await sql<{ count: number }>`
    select count(*) from schedules where collecting and collect_from <= ${ledger}`.execute(db);
  return rows[0]?.count ?? 0;
}

async function held(db: Db): Promise<Record<string, number>> {
  const { rows } = await sql<{ heldBy: string; count: number }>`
    select held_by, count(*) from schedules where collecting and held_by is not null
    group by held_by`.execute(db);
  return Object.fromEntries(rows.map(({ heldBy, count }) => [heldBy, count]));
}
