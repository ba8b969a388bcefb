import { sql } from "kysely";
import type { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { hasStatus } from "../journal/status.ts";
import type { summaryShape } from "./shapes.ts";

/** History is counted this far, and estimated beyond. Pending work is always counted. */
export const MOST_COUNTED = 20_000;

export async function summarize(db: Db, now: Date): Promise<z.infer<typeof summaryShape>> {
  const [pending, delivered, failed] = await Promise.all([
    measurePending(db),
    countSettled(db, "delivered"),
    countSettled(db, "failed"),
  ]);
  return {
    pending: pending.count,
    delivered: delivered.count,
    failed: failed.count,
    estimated: [delivered, failed].filter(({ exact }) => !exact).map(({ status }) => status),
    failedByReason: failed.byReason,
    oldestPendingAgeMs: pending.oldest && Math.max(0, now.getTime() - pending.oldest.getTime()),
    maxPendingAttempts: pending.attempts ?? 0,
  };
}

function measurePending(
  db: Db,
): Promise<{ count: number; oldest: Date | null; attempts: number | null }> {
  return db
    .selectFrom("deliveries")
    .select(({ fn }) => [
      fn.countAll<number>().as("count"),
      fn.min("queuedAt").as("oldest"),
      fn.max("attempts").as("attempts"),
    ])
    .where(hasStatus.pending)
    .executeTakeFirstOrThrow();
}

type Settled = "delivered" | "failed";

async function countSettled(
  db: Db,
  status: Settled,
): Promise<{ status: Settled; count: number; exact: boolean; byReason: Record<string, number> }> {
  const { rows } = await sql<{ reason: string; count: number }>`
    select coalesce(reason, state) as reason, count(*) from (
      select state, reason from deliveries where ${hasStatus[status]}
      order by settled_at desc limit ${MOST_COUNTED}
    ) latest group by 1 order by 2 desc, 1`.execute(db);
  const counted = rows.reduce((sum, { count }) => sum + count, 0);
  const exact = counted < MOST_COUNTED;
  return {
    status,
    exact,
    count: exact ? counted : Math.max(counted, await estimate(db, status)),
    byReason: Object.fromEntries(rows.map(({ reason, count }) => [reason, count])),
  };
}

/** What the planner's statistics say. */
async function estimate(db: Db, status: Settled): Promise<number> {
  const { rows } = await sql<{ "QUERY PLAN": [{ Plan: { "Plan Rows": number } }] }>`
    explain (format json) select from deliveries where state = ${sql.lit(status)}
  `.execute(db.withoutPlugins());
  return rows[0]?.["QUERY PLAN"][0].Plan["Plan Rows"] ?? 0;
}
