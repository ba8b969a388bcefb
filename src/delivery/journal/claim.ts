import { sql } from "kysely";
import { AS_ONE_MESSAGE, type Db } from "../../platform/database/database.ts";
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
  claimedAt: Date;
  /** Null when the endpoint or the event has been deleted, or the owner no longer wants it there. */
  destination: Destination | null;
  failing: boolean;
  /** Given only while its endpoint is paused. */
  queuedAt: Date | null;
  notBefore: Date | null;
}

export type Sendable = Claim & { destination: Destination };

type EndpointNow = Destination & Pick<Claim, "failing" | "notBefore">;

interface LeasedRow extends Omit<Claim, "claimedAt" | "destination" | "failing" | "notBefore"> {
  wanted: boolean;
  /** As JSON, and on one of its rows only, since it would be most of each. */
  endpoint: EndpointNow | null;
}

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

export async function claimReady(db: Db, request: ClaimRequest): Promise<Claim[]> {
  const rows = await lease(db, request);
  const endpoints = new Map<number, EndpointNow>();
  for (const { endpointId, endpoint } of rows) {
    if (endpoint) endpoints.set(endpointId, revived(endpoint));
  }
  return rows.map((row) => claimOf(row, endpoints.get(row.endpointId), request.now));
}

function revived(endpoint: EndpointNow): EndpointNow {
  endpoint.notBefore &&= new Date(endpoint.notBefore);
  endpoint.previousSecretUntil &&= new Date(endpoint.previousSecretUntil);
  return endpoint;
}

function claimOf(row: LeasedRow, endpoint: EndpointNow | undefined, claimedAt: Date): Claim {
  const { eventSeq, endpointId, version, attempts, eventId, eventType, payload, queuedAt } = row;
  return {
    eventSeq,
    endpointId,
    version,
    attempts,
    eventId,
    eventType,
    payload,
    queuedAt,
    claimedAt,
    destination: endpoint && row.wanted ? endpoint : null,
    failing: endpoint?.failing ?? false,
    notBefore: endpoint?.notBefore ?? null,
  };
}

/**
 * Leases ready deliveries. The cost follows what is claimed, not the backlog or the history: the
 * query hops through the ready index from one endpoint to the next, and looks only at the head of
 * each one's line.
 *
 * Leased rows stay at the head of that line until they settle, and that is the whole mechanism of
 * the cap: any process sees the same first `perEndpoint` rows and can take only the free ones.
 */
async function lease(db: Db, request: ClaimRequest): Promise<LeasedRow[]> {
  const [channel, afterEndpoint] = [sql.lit(request.channel), sql.lit(request.afterEndpoint)];
  const perFailingEndpoint = Math.min(request.perFailingEndpoint, request.failingLimit);
  const { rows } = await sql<LeasedRow>`
    ${AS_ONE_MESSAGE}; ${BY_INDEX_ALONE};
    with recursive turns (endpoint_id) as (
      select ${afterEndpoint}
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
        select id as owner, paused_by, confirmed, channels, channels_by_type,
          failing_since is not null as failing
        from endpoints left join preferences using (recipient, product)
        where id = turns.endpoint_id limit 1
      ) endpoint on true
      cross join lateral (
        select ctid, version, event_seq, leased_until from deliveries
        where state = 'ready' and channel = ${channel} and endpoint_id = turns.endpoint_id
        order by backlog, event_seq
        limit case when endpoint.failing
          then ${sql.lit(perFailingEndpoint)} else ${sql.lit(request.perEndpoint)} end
      ) head
      where turns.endpoint_id > ${afterEndpoint}
        and (head.leased_until is null or head.leased_until <= ${sql.lit(request.now)})
    ), locked as (
      select free.* from free
      cross join lateral (
        select from deliveries where ctid = free.place and version = free.version
        for update skip locked
      ) delivery
      where failing is not true or nth_failing <= ${sql.lit(request.failingLimit)}
      limit (select ${sql.lit(request.limit)})
    )
    update deliveries
    set leased_until = ${sql.lit(request.leasedUntil)}, version = taken.version + 1, backlog = false
    from (select *, lag(owner) over () as owner_before from locked) taken
    left join lateral (select id, type, payload from events where seq = taken.seq limit 1) event
      on true
    where deliveries.ctid = place
    returning event_seq as "eventSeq", endpoint_id as "endpointId", deliveries.version, attempts,
      id as "eventId", type as "eventType", payload,
      id is not null and confirmed is true and ${isWanted("type", "channel")} as wanted,
      case when paused_by is not null then queued_at end as "queuedAt",
      case when owner is distinct from owner_before then (
        select to_json(endpoint) from (
          select product, recipient, address, secret, format, failing, not_before as "notBefore",
            previous_secret as "previousSecret", previous_secret_until as "previousSecretUntil"
          from endpoints where id = owner
        ) endpoint
      ) end as endpoint
  `.execute(db.withoutPlugins());
  return rows;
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
