import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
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
