import { sql } from "kysely";
import { atomically, type Db } from "../../platform/database/database.ts";
import type { Content } from "../channel.ts";
import type { Destination } from "../courier.ts";
import { isWanted } from "../preferences/wanted.ts";
import type { ChannelName } from "../schema.ts";

/** A leased delivery, with its event and with its endpoint as it is now. */
export interface Claim extends Content {
  eventSeq: number;
  endpointId: number;
  /** The lease's token: every change of the row raises it. */
  version: number;
  attempts: number;
  /** Null when the endpoint has been deleted, or its owner no longer wants this event there. */
  destination: Destination | null;
  failing: boolean;
  /** Given only while its endpoint is paused. */
  queuedAt: Date | null;
  notBefore: Date | null;
}

export type Sendable = Claim & { destination: Destination };

type Leased = Claim & { wanted: boolean };

export interface ClaimRequest {
  channel: ChannelName;
  now: Date;
  leasedUntil: Date;
  /** Endpoints take turns in the order of their ids, starting after this one. */
  afterEndpoint: number;
  limit: number;
  /** How many of `limit` may go to endpoints that are failing. */
  failingLimit: number;
  perEndpoint: number;
  perFailingEndpoint: number;
}

/**
 * The planner expects a claim to take a share of the backlog. Behind a large one it would scan the
 * table, or spend longer compiling the query than running it.
 */
const BY_INDEX_ALONE = sql`
  set local enable_hashjoin = off; set local enable_mergejoin = off;
  set local enable_memoize = off; set local jit = off`;

export function claimReady(db: Db, request: ClaimRequest): Promise<Claim[]> {
  return atomically(db, async (tx) => {
    await BY_INDEX_ALONE.execute(tx);
    const claims = await lease(tx, request);
    const destinations = await destinationsOf(tx, claims);
    for (const claim of claims) {
      if (claim.wanted) claim.destination = destinations.get(claim.endpointId) ?? null;
    }
    return claims;
  });
}

/**
 * Leases ready deliveries. The cost follows what is claimed, not the backlog or the history: the
 * query hops through the ready index from one endpoint to the next, and looks only at the head of
 * each one's line.
 *
 * Leased rows stay at the head of that line until they settle, and that is the whole mechanism of
 * the cap: any process sees the same first `perEndpoint` rows and can take only the free ones.
 */
async function lease(db: Db, request: ClaimRequest): Promise<Leased[]> {
  const { channel, now, leasedUntil, afterEndpoint, limit, failingLimit } = request;
  const perFailingEndpoint = Math.min(request.perFailingEndpoint, failingLimit);
  const { rows } = await sql<Leased>`
    with recursive turns (endpoint_id) as (
      select ${afterEndpoint}::integer
      union all
      select (
        select endpoint_id from deliveries
        where state = 'ready' and channel = ${channel} and endpoint_id > turns.endpoint_id
        order by endpoint_id limit 1
      ) from turns where endpoint_id is not null
    ), free as (
      select head.ctid as place, head.version, head.event_seq as seq, endpoint.*,
        count(*) filter (where endpoint.failing) over (rows unbounded preceding) as nth_failing
      from turns
      left join lateral (
        select paused_by, not_before, channels, channels_by_type, failing_since is not null as failing
        from endpoints left join preferences using (recipient, product)
        where id = turns.endpoint_id limit 1
      ) endpoint on true
      cross join lateral (
        select ctid, version, event_seq, leased_until from deliveries
        where state = 'ready' and channel = ${channel} and endpoint_id = turns.endpoint_id
        order by backlog, event_seq
        limit case when endpoint.failing
          then ${perFailingEndpoint}::integer else ${request.perEndpoint}::integer end
      ) head
      where turns.endpoint_id > ${afterEndpoint}
        and (head.leased_until is null or head.leased_until <= ${now})
    ), locked as (
      select free.* from free
      cross join lateral (
        select from deliveries where ctid = free.place and version = free.version
        for update skip locked
      ) delivery
      where failing is not true or nth_failing <= ${failingLimit}
      limit (select ${limit}::integer)
    )
    update deliveries
    set leased_until = ${leasedUntil}, version = locked.version + 1, backlog = false
    from locked
    cross join lateral (select id, type, payload from events where seq = locked.seq limit 1) event
    where deliveries.ctid = place
    returning event_seq as "eventSeq", endpoint_id as "endpointId", deliveries.version, attempts,
      id as "eventId", type as "eventType", payload, ${isWanted("type", "channel")} as wanted,
      failing is true as failing, not_before as "notBefore",
      case when paused_by is not null then queued_at end as "queuedAt", null as destination
  `.execute(db.withoutPlugins());
  return rows;
}

/** Read once for each endpoint, since they would be most of each claim's row. */
async function destinationsOf(db: Db, claims: Claim[]): Promise<Map<number, Destination>> {
  if (claims.length === 0) return new Map();
  const ids = [...new Set(claims.map((claim) => claim.endpointId))];
  const { rows } = await sql<Destination & { id: number }>`
    select id, product, recipient, address, secret, format,
      previous_secret as "previousSecret", previous_secret_until as "previousSecretUntil"
    from endpoints where id = any(${ids}::integer[])`.execute(db.withoutPlugins());
  return new Map(rows.map((destination) => [destination.id, destination]));
}

/** Makes ready the waiting deliveries whose time has come, behind each endpoint's new ones. */
export async function releaseDue(db: Db, now: Date, limit: number): Promise<number> {
  const { numAffectedRows } = await sql`
    update deliveries set state = 'ready', backlog = true, version = version + 1
    where ctid = any(array(
      select ctid from deliveries where state = 'waiting' and due_at <= ${now}
      order by due_at limit ${limit}
      for update skip locked
    ))`.execute(db);
  return Number(numAffectedRows);
}
