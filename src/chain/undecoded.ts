import { sql } from "kysely";
import type { Db } from "../platform/database/database.ts";
import { rowSet } from "../platform/database/row-set.ts";
import { messageOf } from "../platform/operator-error.ts";
import type { ChainEvent } from "./chain-event.ts";
import { asText } from "./sc-fields.ts";

export interface Undecoded {
  event: ChainEvent;
  reason: string;
}

export interface Decoded<Event> {
  events: Event[];
  undecoded: Undecoded[];
}

export function decodeAll<Event>(
  decoder: { decode(event: ChainEvent): Event | undefined },
  raw: ChainEvent[],
): Decoded<Event> {
  const events: Event[] = [];
  const undecoded: Undecoded[] = [];
  for (const event of raw) {
    try {
      const decoded = decoder.decode(event);
      if (decoded !== undefined) events.push(decoded);
    } catch (error) {
      undecoded.push({ event, reason: asText(messageOf(error), "reason") });
    }
  }
  return { events, undecoded };
}

// The count lives in the stream's row, so that an anonymous health check never has to count rows.
export async function keepUndecoded(tx: Db, stream: string, undecoded: Undecoded[]): Promise<void> {
  if (undecoded.length === 0) return;
  const rows = rowSet("found", undecoded, {
    id: ["text", ({ event }) => event.id],
    event: ["text", ({ event }) => JSON.stringify(event)],
    reason: ["text", ({ reason }) => reason],
  });
  await sql`
    with kept as (
      insert into undecoded_events (stream, id, event, reason)
      select ${stream}, id, event, reason from ${rows}
      on conflict do nothing
      returning 1
    )
    update chain_streams set undecoded_events = undecoded_events + (select count(*) from kept)
    where name = ${stream}`.execute(tx);
}

export async function forgetUndecoded(tx: Db, stream: string, ids: string[]): Promise<void> {
  await sql`
    with forgotten as (
      delete from undecoded_events where stream = ${stream} and id = any(${ids}::text[])
      returning 1
    )
    update chain_streams set undecoded_events = undecoded_events - (select count(*) from forgotten)
    where name = ${stream}`.execute(tx);
}

export async function undecodedAfter(
  db: Db,
  stream: string,
  { id, limit }: { id: string; limit: number },
): Promise<ChainEvent[]> {
  const rows = await db
    .selectFrom("undecodedEvents")
    .select("event")
    .where("stream", "=", stream)
    .where("id", ">", id)
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(({ event }) => JSON.parse(event) as ChainEvent);
}
