import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";

export interface StoredEvent {
  seq: number;
  type: string;
  payload: string;
}

export interface EventQuery {
  type?: string;
  undelivered?: boolean;
  order: "asc" | "desc";
  /** Bounds on `seq`, both left out. */
  above?: number;
  below?: number;
  limit: number;
}

/** `seq` follows the order of commits, so nothing can appear later among the rows of a page. */
export async function listEvents(
  db: Db,
  merchantId: string,
  query: EventQuery,
): Promise<StoredEvent[]> {
  const { type, undelivered, above = 0, below = Number.MAX_SAFE_INTEGER, limit } = query;
  const order = sql.raw(query.order);
  const conditions = [sql`seq > ${above} and seq < ${below}`];
  if (type !== undefined) conditions.push(sql`type = ${type}`);
  if (undelivered !== undefined) {
    const among = undelivered ? sql`in` : sql`not in`;
    conditions.push(sql`seq ${among} (${owedTo(merchantId)})`);
  }
  // With a plain `=`, the planner may walk everybody's events by `seq` to meet this merchant's.
  const { rows } = await sql<StoredEvent>`
    select seq, type, payload from events
    where product = 'billing' and recipient = any(array[${merchantId}])
      and ${sql.join(conditions, sql` and `)}
    order by recipient ${order}, seq ${order} limit ${limit}`.execute(db);
  return rows;
}

export async function findEvent(
  db: Db,
  merchantId: string,
  id: string,
): Promise<StoredEvent | undefined> {
  const { rows } = await sql<StoredEvent>`
    select seq, type, payload from events
    where product = 'billing' and id = ${id} and recipient = ${merchantId}`.execute(db);
  return rows[0];
}

/** The events that an endpoint still lacks. The states are spelled as the journal's indexes are. */
function owedTo(merchantId: string): RawBuilder<unknown> {
  return sql`
    select event_seq from deliveries
    where endpoint_id = any(array(
        select id from endpoints where recipient = ${merchantId} and product = 'billing'
      ))
      and (state in ('waiting', 'held', 'failed') or (state = 'ready' and channel = 'webhook'))`;
}
