import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import type { Schedule } from "../schedules/schedule.ts";

export interface DueSchedule extends Schedule {
  endsAt: Date | null;
}

/**
 * Merchants take turns: the one that was served longest ago goes next, with its oldest charge.
 * Schedules that are not due cost it nothing.
 */
export async function nextDue(db: Db, ledger: number): Promise<DueSchedule | undefined> {
  const { rows } = await sql<DueSchedule>`
    select due.*, (select ends_at from mandates where schedule_id = due.id) as ends_at
    from (
      select * from (
        select distinct on (jar_owner) * from schedules
        where collecting and collect_from <= ${ledger} order by jar_owner, collect_from
      ) oldest
      order by (
        select max(signed_at) from collector_transactions where jar_owner = oldest.jar_owner
      ) nulls first, collect_from limit 1
    ) due`.execute(db);
  return rows[0];
}
