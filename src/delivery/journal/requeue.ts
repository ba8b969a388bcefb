import { setImmediate as nextTurn } from "node:timers/promises";
import { sql, type RawBuilder } from "kysely";
import type { Clock } from "../../platform/clock.ts";
import { notify, type Db, type Tables } from "../../platform/database/database.ts";
import { DELIVERIES_READY } from "../events.ts";
import type { DeliveryState } from "../schema.ts";
import { deliveryId, narrowedBy, type Filters } from "./filters.ts";

export interface Selection extends Filters {
  eventSeq?: number;
  endpointId?: number;
  /** By default, `failed` alone. A `ready` delivery may be in flight, so it cannot be chosen. */
  states?: Extract<DeliveryState, "failed" | "delivered" | "waiting">[];
}

export type Actor = Pick<Tables["requeues"], "role" | "name">;

const BATCH = 1000;

/**
 * Makes deliveries ready again, with a fresh budget of attempts beside their endpoints' new
 * events, and returns how many. Each batch commits with its audit record.
 */
export async function requeue(
  { db, clock }: { db: Db; clock: Clock },
  selection: Selection,
  actor: Actor,
): Promise<number> {
  const started = clock();
  let { since } = selection;
  let total = 0;
  for (;;) {
    const chosen = matching({ ...selection, since }, started);
    const batch = await requeueBatch(db, chosen, actor, clock());
    total += batch.count;
    if (batch.count > 0) await notify(db, DELIVERIES_READY);
    if (batch.count < BATCH) return total;
    since = batch.lastSettledAt ?? since;
    // The embedded database never yields to the event loop.
    await nextTurn();
  }
}

function matching(selection: Selection, started: Date): RawBuilder<unknown> {
  const { eventSeq, endpointId, states = ["failed"] } = selection;
  // One that awaits a retry has not settled: it is failing as of now.
  const time = states.includes("waiting") ? sql`coalesce(settled_at, ${started})` : sql`settled_at`;
  const conditions = [
    sql`state in (${sql.join(states)})`,
    // In bulk, what fails again while we are at work is left alone, or the work might never end.
    eventSeq === undefined
      ? sql`${time} <= ${started} and queued_at <= ${started}`
      : sql`event_seq = ${eventSeq}`,
    ...narrowedBy(selection, time),
  ];
  if (endpointId !== undefined) conditions.push(sql`endpoint_id = ${endpointId}`);
  return sql`${sql.join(conditions, sql` and `)}`;
}

async function requeueBatch(
  db: Db,
  condition: RawBuilder<unknown>,
  { role, name }: Actor,
  now: Date,
): Promise<{ count: number; lastSettledAt?: Date | null }> {
  const { rows } = await sql<{ count: number; lastSettledAt: Date | null }>`
    with chosen as (
      select ctid as place, settled_at from deliveries where ${condition}
      order by settled_at limit ${BATCH}
      for update skip locked
    ), requeued as (
      update deliveries set state = 'ready', reason = null, attempts = 0, backlog = true,
        queued_at = ${now}, due_at = ${now}, settled_at = null, version = version + 1
      where ctid = any(array(select place from chosen))
      returning ${deliveryId} as id
    )
    insert into requeues (requeued_at, role, name, delivery_ids)
    select ${now}, ${role}, ${name}, array_agg(id) from requeued having count(*) > 0
    returning cardinality(delivery_ids) as count,
      (select max(settled_at) from chosen) as last_settled_at`.execute(db);
  return rows[0] ?? { count: 0 };
}

/**
 * Gives up the event or batch that holds up an ordered endpoint, so that the next one goes. It can
 * be resent later. Returns how many events that is: 0 if nothing waits.
 */
export async function skipFirst(
  { db, clock }: { db: Db; clock: Clock },
  endpointId: number,
): Promise<number> {
  const waiting = sql`endpoint_id = ${endpointId} and state = 'waiting'`;
  const { numAffectedRows } = await sql`
    with first as (
      select event_seq, batch from deliveries
      where ${waiting} and (select ordered from endpoints where id = ${endpointId})
      order by event_seq limit 1
    )
    update deliveries
    set state = 'failed', reason = 'skipped', settled_at = ${clock()}, batch = null,
      version = version + 1
    where ${waiting}
      and (event_seq = (select event_seq from first) or batch = (select batch from first))
  `.execute(db);
  if (numAffectedRows) await notify(db, DELIVERIES_READY);
  return Number(numAffectedRows);
}
