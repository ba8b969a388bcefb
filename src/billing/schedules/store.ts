import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import type { Columns } from "../../platform/database/row-set.ts";
import { upsert } from "../../payments/upsert.ts";
import type { Schedule } from "./schedule.ts";

const columns: Columns<Schedule> = {
  id: ["numeric", (schedule) => schedule.id],
  event_id: ["text", (schedule) => schedule.eventId],
  supporter: ["text", (schedule) => schedule.supporter],
  jar_id: ["text", (schedule) => schedule.jarId],
  jar_owner: ["text", (schedule) => schedule.jarOwner],
  amount: ["numeric", (schedule) => schedule.amount],
  message: ["text", (schedule) => schedule.message],
  period_ledgers: ["bigint", (schedule) => schedule.periodLedgers],
  period_seconds: ["bigint", (schedule) => schedule.periodSeconds],
  next_due_ledger: ["bigint", (schedule) => schedule.nextDueLedger],
  cancelled: ["boolean", (schedule) => schedule.cancelled],
  may_join: ["boolean", (schedule) => schedule.mayJoin],
  collecting: ["boolean", (schedule) => schedule.collecting],
  collect_from: ["bigint", (schedule) => schedule.collectFrom],
  failures: ["integer", (schedule) => schedule.failures],
  held_by: ["text", (schedule) => schedule.heldBy],
};

export async function loadSchedules(
  db: Db,
  ids: bigint[],
  { lock = false } = {},
): Promise<Map<bigint, Schedule>> {
  if (ids.length === 0) return new Map();
  const { rows } = await sql<Schedule>`
    select * from schedules where id = any((select ${ids}::numeric[])::numeric[])
    ${lock ? sql`order by id for update` : sql``}`.execute(db);
  return new Map(rows.map((schedule) => [schedule.id, schedule]));
}

export function saveSchedules(tx: Db, schedules: Schedule[]): Promise<void> {
  return upsert(tx, "schedules", schedules, columns);
}

export async function stopCollecting(tx: Db, ids: bigint[]): Promise<void> {
  if (ids.length === 0) return;
  await sql`update schedules set collecting = false where id = any(${ids}::numeric[])`.execute(tx);
}
