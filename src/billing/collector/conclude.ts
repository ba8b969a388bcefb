import { sql } from "kysely";
import { noteDueLedger } from "../../payments/recurring-tips.ts";
import type { Db } from "../../platform/database/database.ts";
import type { BillingContext } from "../context.ts";
import { changeMandates } from "../mandates/batch.ts";
import type { MandateInput } from "../mandates/life-cycle.ts";
import type { Schedule } from "../schedules/schedule.ts";

/** Whether neither the chain, the merchant nor another collector has touched it since `seen`. Locks it. */
export async function isUnchanged(tx: Db, seen: Schedule): Promise<boolean> {
  const { rows } = await sql`
    select from schedules where id = ${seen.id} and collecting
      and event_id = ${seen.eventId} and collect_from = ${seen.collectFrom} for update`.execute(tx);
  return rows.length > 0;
}

/** Changes the schedule and tells its mandate, unless what the collector saw is out of date. */
export function conclude(
  context: BillingContext,
  seen: Schedule,
  changes: Partial<Schedule>,
  news?: MandateInput | { unseen: number },
): Promise<void> {
  return changeMandates(context, async (batch, tx) => {
    const own = await batch.load(tx, sql`select id from mandates where schedule_id = ${seen.id}`);
    if (!(await isUnchanged(tx, seen))) return;
    await tx
      .updateTable("schedules")
      .set({ heldBy: null, ...changes })
      .where("id", "=", seen.id)
      .execute();
    if (changes.nextDueLedger) await noteDueLedger(tx, seen.id, changes.nextDueLedger);
    if (!news) return;
    for (const { id } of own) {
      if ("unseen" in news) batch.countUnseen(id, news.unseen);
      else batch.apply(id, news);
    }
  });
}

/** Puts off all of a merchant's charges that come before `collectFrom`. */
export async function holdMerchant(
  { db }: BillingContext,
  { jarOwner }: Schedule,
  changes: Pick<Schedule, "collectFrom" | "heldBy">,
): Promise<void> {
  // One that is being changed now is left out: its next attempt finds the share spent.
  const due = sql<boolean>`id = any(array(
    select id from schedules
    where collecting and jar_owner = ${jarOwner} and collect_from < ${changes.collectFrom}
    for update skip locked))`;
  await db.updateTable("schedules").set(changes).where(due).execute();
}
