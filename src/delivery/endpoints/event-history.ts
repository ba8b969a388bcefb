import { sql, type RawBuilder } from "kysely";
import type { Db, Tables } from "../../platform/database/database.ts";
import type { Recipient } from "./endpoints.ts";

export type StoredEvent = Tables["events"];

/** One recipient's events of some types. */
export interface EventSource extends Recipient {
  types: readonly string[];
}

interface EventQuery {
  id?: string;
  /** Only the events that one of these endpoints lacks, or only the others. */
  owed?: { endpointIds: number[]; isOwed: boolean };
  order: "asc" | "desc";
  /** Bounds on `seq`, both left out. */
  above?: number;
  below?: number;
  limit: number;
}

/** `seq` follows the order of commits, so nothing can appear later among the rows of a page. */
export async function listEvents(
  db: Db,
  sources: EventSource[],
  query: EventQuery,
): Promise<StoredEvent[]> {
  const { id, owed, above = 0, below = Number.MAX_SAFE_INTEGER, limit } = query;
  const order = sql.raw(query.order);
  const conditions = [sql`seq > ${above} and seq < ${below}`];
  if (id !== undefined) conditions.push(sql`id = ${id}`);
  if (owed)
    conditions.push(sql`seq ${owed.isOwed ? sql`in` : sql`not in`} (${owedTo(owed.endpointIds)})`);
  // With a plain `=`, the planner may walk everybody's events by `seq` to meet this recipient's.
  // The product is a literal so that a product's partial indexes apply.
  const pages = sources.map(
    ({ product, recipient, types }) => sql`(
      select * from events
      where product = ${sql.lit(product)} and recipient = any(array[${recipient}])
        and ${types.length === 1 ? sql`type = ${types[0]}` : sql`type = any(${types}::text[])`} and ${sql.join(conditions, sql` and `)}
      order by recipient ${order}, seq ${order} limit ${limit})`,
  );
  const { rows } = await sql<StoredEvent>`
    select * from (${sql.join(pages, sql` union all `)}) pages
    order by seq ${order} limit ${limit}`.execute(db);
  return rows;
}

/** Stops at the first source that has it, since not every product's ids have an index. */
export async function findEvent(
  db: Db,
  sources: EventSource[],
  id: string,
): Promise<StoredEvent | undefined> {
  for (const source of sources) {
    const [event] = await listEvents(db, [source], { id, order: "desc", limit: 1 });
    if (event) return event;
  }
  return undefined;
}

/** The states are spelled as the journal's indexes are. */
function owedTo(endpointIds: number[]): RawBuilder<unknown> {
  return sql`
    select event_seq from deliveries
    where endpoint_id = any(${endpointIds}::integer[])
      and (state in ('waiting', 'held', 'failed') or (state = 'ready' and channel = 'webhook'))`;
}
