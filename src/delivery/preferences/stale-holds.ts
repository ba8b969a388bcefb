import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Step } from "../journal/next-step.ts";
import type { Result } from "../journal/settle.ts";

/**
 * A change of preferences releases what is held, and misses a hold that is still to be recorded.
 * Such a hold becomes due at once, to be judged afresh. The endpoints must be locked.
 */
export async function withoutStaleHolds(
  tx: Db,
  results: readonly Result[],
  now: Date,
): Promise<readonly Result[]> {
  if (!results.some(({ step }) => step.preferredAt)) return results;
  const holds = lookupSet("hold", [...results.entries()], {
    index: ["integer", ([index]) => index],
    product: ["text", ([, { claim }]) => claim.destination?.product],
    recipient: ["text", ([, { claim }]) => claim.destination?.recipient],
    preferred_at: ["timestamptz", ([, { step }]) => step.preferredAt],
  });
  const { rows } = await sql<{ index: number }>`
    select index from ${holds} join preferences using (recipient, product)
    where updated_at <> preferred_at`.execute(tx);
  const stale = new Set(rows.map(({ index }) => index));
  const step: Step = { state: "waiting", reason: "quiet_hours", dueAt: now };
  return results.map((result, index) => (stale.has(index) ? { ...result, step } : result));
}
