import { sql, type RawBuilder } from "kysely";
import type { Db, Tables } from "../../platform/database/database.ts";
import { isWanted } from "../preferences/wanted.ts";
import type { Endpoint } from "./endpoints.ts";

/** What is not reaching an endpoint. */
export interface Shortfall {
  /** Events that are on their way, await a retry, or are kept during a pause. */
  pendingCount: number;
  /** Events that were given up, and can be resent. */
  failedCount: number;
  /** Its types that the owner's preferences keep from its channel, so that none is queued. */
  mutedEvents: string[];
  heldBy?: UndeliveredEvent;
}

const NONE: Shortfall = { pendingCount: 0, failedCount: 0, mutedEvents: [] };

export async function withShortfalls(
  db: Db,
  endpoints: Endpoint[],
): Promise<(Endpoint & Shortfall)[]> {
  const { rows } = await sql<Shortfall & { id: number }>`
    select id, counts.*,
      array(
        select type from unnest(event_types) type where not ${isWanted("type", "channel")}
      ) as muted_events
    from endpoints left join preferences using (recipient, product)
    cross join lateral (
      select count(*) filter (where state <> 'failed') as pending_count,
        count(*) filter (where state = 'failed') as failed_count
      from deliveries where ${isUndeliveredAt(sql`endpoints.id`, sql`endpoints.channel`)}
    ) counts
    where id = any(${endpoints.map(({ id }) => id)}::integer[])`.execute(db);
  const shortfalls = new Map(rows.map((row) => [row.id, row]));
  const holders = await findHolders(db, endpoints);
  return endpoints.map((endpoint) => ({
    ...endpoint,
    ...(shortfalls.get(endpoint.id) ?? NONE),
    heldBy: holders.get(endpoint.id),
  }));
}

/** By endpoint: the oldest event that awaits a retry, which an ordered endpoint may not pass. */
async function findHolders(db: Db, endpoints: Endpoint[]): Promise<Map<number, UndeliveredEvent>> {
  const ids = endpoints.filter(({ ordered }) => ordered).map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const { rows } = await sql<UndeliveredEvent & { endpointId: number }>`
    select first.*, events.id as event_id, type as event_type, created_at
    from unnest(${ids}::integer[]) listed (id)
    cross join lateral (
      select endpoint_id, event_seq, state, reason, due_at, attempts, last_error from deliveries
      where endpoint_id = listed.id and state = 'waiting' and reason = 'retry'
      order by event_seq limit 1
    ) first
    join events on seq = event_seq`.execute(db);
  return new Map(rows.map((row) => [row.endpointId, row]));
}

export interface UndeliveredEvent extends Pick<
  Tables["deliveries"],
  "eventSeq" | "reason" | "dueAt" | "lastError"
> {
  eventId: string;
  eventType: string;
  createdAt: Date;
  state: "ready" | "waiting" | "held" | "failed";
  attempts: number;
}

/** Newest first. Unlike the attempt log, it has the events that were never tried. */
export async function listUndelivered(
  db: Db,
  { id, channel }: Endpoint,
  { before = Number.MAX_SAFE_INTEGER, limit }: { before?: number; limit: number },
): Promise<UndeliveredEvent[]> {
  // `offset 0` keeps the planner from walking everybody's deliveries in the order of their key.
  const { rows } = await sql<UndeliveredEvent>`
    select page.*, events.id as event_id, type as event_type, created_at
    from (
      select * from (
        select event_seq, state, reason, due_at, attempts, last_error from deliveries
        where ${isUndeliveredAt(sql`${id}`, sql`${channel}`)} offset 0
      ) undelivered
      where event_seq < ${before} order by event_seq desc limit ${limit}
    ) page
    join events on seq = event_seq
    order by event_seq desc`.execute(db);
  return rows;
}

/** The states are spelled as the journal's indexes are. */
function isUndeliveredAt(
  id: RawBuilder<unknown>,
  channel: RawBuilder<unknown>,
): RawBuilder<unknown> {
  return sql`endpoint_id = ${id} and (
    state in ('waiting', 'held', 'failed') or (state = 'ready' and deliveries.channel = ${channel})
  )`;
}
