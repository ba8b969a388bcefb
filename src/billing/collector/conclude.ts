import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import type { BillingContext } from "../context.ts";
import { changeMandates } from "../mandates/batch.ts";
import type { Happening } from "../mandates/life-cycle.ts";
import type { Schedule } from "../schedules/schedule.ts";

/** Whether neither the chain, the merchant nor another collector has touched it since `seen`. */
export async function isUnchanged(tx: Db, seen: Schedule): Promise<boolean> {
  const { rows } = await sql`
    select from schedules where id = ${seen.id} and collecting
      and event_id = ${seen.eventId} and collect_from = ${seen.collectFrom}`.execute(tx);
  return rows.length > 0;
}

/** Changes the schedule and tells its mandate, unless what the collector saw is out of date. */
export function conclude(
  context: BillingContext,
  seen: Schedule,
  changes: Partial<Schedule>,
  news?: Happening | { unseen: number },
): Promise<void> {
  return changeMandates(context, async (batch, tx) => {
    if (!(await isUnchanged(tx, seen))) return;
    await tx
      .updateTable("schedules")
      .set({ heldBy: null, ...changes })
      .where("id", "=", seen.id)
      .execute();
    if (!news) return;
    const own = sql`select * from mandates where schedule_id = ${seen.id}`;
    for (const { id } of await batch.load(tx, own)) {
      if ("unseen" in news) batch.countUnseen(id, news.unseen);
      else batch.apply(id, news);
    }
  });
}

/** Puts off all of a merchant's charges that come before `collectFrom`. */
export function holdMerchant(
  context: BillingContext,
  { jarOwner }: Schedule,
  changes: Pick<Schedule, "collectFrom" | "heldBy">,
): Promise<void> {
  return changeMandates(context, async (_batch, tx) => {
    await tx
      .updateTable("schedules")
      .set(changes)
      .where(sql<boolean>`collecting and jar_owner = ${jarOwner}`)
      .where("collectFrom", "<", changes.collectFrom)
      .execute();
  });
}
