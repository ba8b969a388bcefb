import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { ChannelName } from "../schema.ts";
import type { Endpoint } from "./endpoints.ts";
import type { EventSource } from "./event-history.ts";

/** One event's delivery to a webhook over all its attempts, or one ping. */
export interface WebhookSend {
  /** Odd for a ping, and even for a delivery. */
  id: number;
  endpointId: number;
  /** Null for a ping. */
  payload: string | null;
  status: "pending" | "success" | "failed";
  attempts: number;
  statusCode: number | null;
  error: string | null;
  /** Why it waits, or why it failed for good. */
  reason: string | null;
  nextAttemptAt: Date | null;
  createdAt: Date;
  updatedAt: Date;
}

/** The newest of each webhook, pings included. */
export async function webhookSends(
  db: Db,
  webhooks: Endpoint[],
  limit: number,
): Promise<WebhookSend[]> {
  const hook = lookupSet("hook", webhooks, {
    id: ["integer", ({ id }) => id],
    recipient: ["text", ({ recipient }) => recipient],
  });
  const { rows } = await sql<WebhookSend>`
    select hook.id as endpoint_id, send.* from ${hook}, lateral (
      with newest as (
        select seq, payload, state, reason, attempts, last_error, queued_at, due_at,
          settled_at
        from events join deliveries on (event_seq, endpoint_id) = (seq, hook.id)
        -- As a range: with an equality, the planner may walk the primary key through everyone's.
        where events.recipient between hook.recipient and hook.recipient
        order by events.recipient desc, seq desc limit ${limit}
      ), answers as (
        select distinct on (event_seq) event_seq as seq, status_code, attempted_at from attempts
        where endpoint_id = hook.id and event_seq in (select seq from newest)
        order by event_seq, id desc
      )
      select seq * 2 as id, payload,
        case state when 'delivered' then 'success' when 'failed' then 'failed' else 'pending' end
          as status,
        attempts, status_code,
        case when state <> 'delivered' then coalesce(last_error, reason) end as error,
        case when state in ('waiting', 'failed') then reason end as reason,
        -- A paused delivery is due when it expires, which is no attempt.
        case when state = 'waiting' and reason <> 'paused' then due_at end as next_attempt_at,
        queued_at as created_at, coalesce(settled_at, attempted_at, queued_at) as updated_at
      from newest left join answers using (seq)
      union all
      select id * 2 + 1, null,
        case when success then 'success' else 'failed' end, number, status_code,
        case when not success then concat_ws(' ', status_code, left(response, 200)) end,
        null, null, attempted_at, attempted_at
      from attempts where endpoint_id = hook.id and event_seq is null
      order by created_at desc, id desc limit ${limit}
    ) send
    order by created_at desc, send.id desc`.execute(db);
  return rows;
}

/** The event of one of the webhook's sends. A ping has none. */
export async function eventOfSend(
  db: Db,
  webhook: Endpoint,
  id: number,
): Promise<number | undefined> {
  if (id % 2 === 1) return undefined;
  const delivery = await db
    .selectFrom("deliveries")
    .select("eventSeq")
    .where((row) => row.and({ eventSeq: id / 2, endpointId: webhook.id }))
    .executeTakeFirst();
  return delivery?.eventSeq;
}

export interface Sent {
  endpointId: number;
  payload: string;
  channel: ChannelName;
  sentAt: Date;
}

/** What reached a recipient on any channel, by itself or in a digest. Newest first. */
export async function sentTo(db: Db, who: EventSource, limit: number): Promise<Sent[]> {
  const { rows } = await sql<Sent>`
    select sent.endpoint_id, payload, sent.channel, sent.settled_at as sent_at
    from events
    join deliveries own on own.event_seq = seq
    join deliveries sent
      on (sent.event_seq, sent.endpoint_id) = (coalesce(own.digest_seq, seq), own.endpoint_id)
    where recipient = ${who.recipient} and product = ${who.product}
      and type = any(${who.types}::text[]) and sent.state = 'delivered'
    order by sent_at desc, seq desc limit ${limit}`.execute(db);
  return rows;
}
