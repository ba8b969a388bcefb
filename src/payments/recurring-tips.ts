// The contract's schedules, as far as is needed to tell their collections from ordinary tips.
import { sql } from "kysely";
import type { Db } from "../platform/database/database.ts";
import { lookupSet, type Columns } from "../platform/database/row-set.ts";
import type { NewSchedule, Payment } from "./payment.ts";
import { referenceIn } from "./references.ts";
import { upsert } from "./upsert.ts";

export interface RecurringTip {
  id: bigint;
  /** The newest event that changed it. */
  eventId: string;
  supporter: string;
  jarId: string;
  jarOwner: string | null;
  periodLedgers: number;
  nextDueLedger: number;
  cancelled: boolean;
  /** Its next collection makes it a membership, which it then stays. */
  mayJoin: boolean;
  joined: boolean;
}

const columns: Columns<RecurringTip> = {
  id: ["numeric", (tip) => tip.id],
  event_id: ["text", (tip) => tip.eventId],
  supporter: ["text", (tip) => tip.supporter],
  jar_id: ["text", (tip) => tip.jarId],
  jar_owner: ["text", (tip) => tip.jarOwner],
  period_ledgers: ["bigint", (tip) => tip.periodLedgers],
  next_due_ledger: ["bigint", (tip) => tip.nextDueLedger],
  cancelled: ["boolean", (tip) => tip.cancelled],
  may_join: ["boolean", (tip) => tip.mayJoin],
  joined: ["boolean", (tip) => tip.joined],
};

export function newRecurringTip(event: NewSchedule): RecurringTip {
  const { scheduleId: id, id: eventId, supporter, jarId, jarOwner } = event;
  const { periodLedgers, nextDueLedger } = event;
  const terms = { id, eventId, supporter, jarId, jarOwner, periodLedgers, nextDueLedger };
  // One that names a reference must not be collected on other terms than that reference's.
  const mayJoin = referenceIn(event.message) === undefined && jarOwner !== supporter;
  return { ...terms, cancelled: false, mayJoin, joined: false };
}

/** Those with these ids, and those from the sender of any of these payments to its jar. */
export async function loadRecurringTips(
  db: Db,
  ids: bigint[],
  payments: Payment[],
): Promise<Map<bigint, RecurringTip>> {
  if ((await sql`select from recurring_tips limit 1`.execute(db)).rows.length === 0)
    return new Map();
  const wanted = lookupSet("wanted", ids, { id: ["numeric", (id) => id] });
  const pairs = lookupSet("pairs", payments, {
    supporter: ["text", ({ from }) => from],
    jar_id: ["text", ({ jarId }) => jarId],
  });
  const { rows } = await sql<RecurringTip>`
    select recurring_tips.* from ${wanted} join recurring_tips using (id)
    union all
    select recurring_tips.* from (select distinct * from ${pairs}) pairs
    join recurring_tips using (supporter, jar_id)`.execute(db);
  return new Map(rows.map((tip) => [tip.id, tip]));
}

export function saveRecurringTips(tx: Db, tips: RecurringTip[]): Promise<void> {
  return upsert(tx, "recurring_tips", tips, columns);
}

/** For a due ledger that was read from the contract, after collections whose events were lost. */
export async function noteDueLedger(tx: Db, id: bigint, ledger: number): Promise<void> {
  await sql`update recurring_tips set next_due_ledger = ${ledger} where id = ${id}`.execute(tx);
}
