import { sql } from "kysely";
import { notify, type Db } from "../platform/database/database.ts";
import { rowSet } from "../platform/database/row-set.ts";
import { isWanted } from "./preferences/wanted.ts";

export interface NewEvent {
  /** What receivers deduplicate on. It stays the same over every attempt. */
  id: string;
  type: string;
  /** Whose event it is, in the product's own terms. Their endpoints carry the same text. */
  recipient: string;
  /** JSON, sent byte for byte as the webhook body. */
  payload: string;
}

/** What `notify` says when there may be something new to deliver. */
export const DELIVERIES_READY = "deliveries";

/**
 * Stores events, and a delivery for each endpoint that wants one, in the caller's transaction.
 * Returns the `seq` of the first; the others follow it. A webhook gets the types that it lists from
 * any product. An inbox or a phone was confirmed for one product, and hears from that one alone.
 *
 * Call it last: the counter stays locked until the commit. That lock makes `seq` the order of
 * commits, so a reader who pages forward by `seq` never passes an event that is still to appear.
 */
export async function publish(
  tx: Db,
  product: string,
  events: readonly NewEvent[],
  now: Date,
): Promise<number> {
  if (events.length === 0) return 0;
  const incoming = rowSet("incoming", [...events.entries()], {
    position: ["integer", ([index]) => index + 1],
    id: ["text", ([, event]) => event.id],
    type: ["text", ([, event]) => event.type],
    recipient: ["text", ([, event]) => event.recipient],
    payload: ["text", ([, event]) => event.payload],
  });
  const { rows } = await sql<{ first: number }>`
    with counter as (
      update event_counter set last_seq = last_seq + ${events.length}
      returning last_seq - ${events.length} as before
    ), stored as (
      insert into events (seq, created_at, product, recipient, type, id, payload)
      select (select before from counter) + position, ${now}, ${product}, recipient, type, id, payload
      from ${incoming}
      returning seq, recipient, type
    ), willing as (
      select kinds.*, id, channel, fallback,
        row_number() over (partition by kinds.recipient, type order by fallback, id) as place
      from (select distinct recipient, type from stored) kinds
      cross join lateral (
        select * from endpoints left join preferences using (recipient, product)
        where kinds.recipient in (recipient, wallet) offset 0
      ) endpoint
      where (product = ${product} or channel = 'webhook') and type = any(event_types)
        and confirmed and ${isWanted("type", "channel")}
    ), queued as (
      insert into deliveries (event_seq, endpoint_id, channel, queued_at, due_at)
      select seq, id, channel, ${now}, ${now} from stored join willing using (recipient, type)
      -- With no primary to wait for, the first fallback goes at once.
      where not fallback or place = 1
    )
    select before + 1 as first from counter`.execute(tx);
  await notify(tx, DELIVERIES_READY);
  return rows[0]?.first ?? 0;
}

/**
 * Changes fields of a stored event, for every attempt and replay from now on; undefined removes one.
 * Ids have no index, which would slow publishing, so this reads the recipient's events newest first.
 */
export async function reviseEvent(
  tx: Db,
  { product, recipient, id }: { product: string; recipient: string; id: string },
  fields: object,
): Promise<void> {
  const { rows } = await sql<{ seq: number; payload: string }>`
    select seq, payload from events
    where recipient = any(array[${recipient}]) and product = ${product} and id = ${id}
    order by recipient desc, seq desc limit 1`.execute(tx);
  for (const { seq, payload } of rows) {
    const revised = JSON.stringify({ ...(JSON.parse(payload) as object), ...fields });
    await tx.updateTable("events").set({ payload: revised }).where("seq", "=", seq).execute();
  }
}
