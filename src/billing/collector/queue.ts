import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { changeMandates, type BillingContext } from "../mandates/batch.ts";
import type { Happening } from "../mandates/life-cycle.ts";
import type { Schedule } from "../schedules/schedule.ts";

export interface DueSchedule extends Schedule {
  endsAt: Date | null;
  /** A creator here has the jar. Without one, a collection would be announced to nobody. */
  isClaimed: boolean;
}

/** The schedule that has waited longest. Those that are not due cost it nothing. */
export async function nextDue(db: Db, ledger: number): Promise<DueSchedule | undefined> {
  const { rows } = await sql<DueSchedule>`
    select due.*, (select ends_at from mandates where schedule_id = due.id) as ends_at,
      exists (
        select from creators
        where wallet = due.jar_owner and jar_id = due.jar_id and claimed_at is not null
      ) as is_claimed
    from (
      select * from schedules where collecting and collect_from <= ${ledger}
      order by collect_from limit 1
    ) due`.execute(db);
  return rows[0];
}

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
