import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../../platform/database/database.ts";
import { lookupSet } from "../../../platform/database/row-set.ts";
import type { StoredEvent } from "./audience.ts";
import type { Topic } from "./topics.ts";

export interface EventPage<Row> {
  rows: Row[];
  /** The `seq` up to which the page is complete. */
  through: number;
  more: boolean;
}

type EventSummary = Pick<StoredEvent, "seq" | "id" | "recipient">;

export async function newestSeq(db: Db): Promise<number> {
  const { rows } = await sql<{ lastSeq: number }>`select last_seq from event_counter`.execute(db);
  return rows[0]?.lastSeq ?? 0;
}

/** Everyone's events, without their payloads: most of them have no follower. */
export async function readSummaries(
  db: Db,
  after: number,
  limit: number,
): Promise<EventPage<EventSummary>> {
  const rows = await db
    .selectFrom("events")
    .select(["seq", "id", "recipient"])
    .where("seq", ">", after)
    .orderBy("seq")
    .limit(limit)
    .execute();
  return pageOf(rows, limit, rows.at(-1)?.seq ?? after);
}

// The next two queries match a recipient as a range and sort by it, an order that only
// `events_by_recipient` has. With `=`, the planner may walk the primary key through everyone's.
// Their limits hide in subqueries: given the number, it may read and sort all of the recipient's.

export async function readEvents(
  db: Db,
  topics: Topic[],
  { after, through, limit }: { after: number; through: number; limit: number },
): Promise<EventPage<StoredEvent>> {
  const { rows } = await sql<StoredEvent>`
    select found.* from ${followed(topics)}, lateral (
      select * from events
      where (recipient, seq) > (followed.recipient, ${after}) and recipient <= followed.recipient
        and seq <= ${through} and product = followed.product
      order by recipient, seq limit (select ${limit}::integer)
    ) found
    order by seq limit ${limit}`.execute(db);
  return pageOf(rows, limit, through);
}

/** Ids have no index, which would slow indexing. One that a client resumes from is usually recent. */
export async function findEvent(
  db: Db,
  topics: Topic[],
  { id, depth }: { id: string; depth: number },
): Promise<Pick<StoredEvent, "seq" | "createdAt"> | undefined> {
  const { rows } = await sql<StoredEvent>`
    select found.* from ${followed(topics)}, lateral (
      select seq, created_at from (
        select seq, created_at, product, id from events
        where recipient >= followed.recipient and recipient <= followed.recipient
        order by recipient desc, seq desc limit (select ${depth}::integer)
      ) newest
      where id = ${id} and product = followed.product limit 1
    ) found
    order by seq desc limit 1`.execute(db);
  return rows[0];
}

function followed(topics: Topic[]): RawBuilder<unknown> {
  const distinct = new Map(topics.map((topic) => [`${topic.product} ${topic.recipient}`, topic]));
  return lookupSet("followed", [...distinct.values()], {
    product: ["text", ({ product }) => product],
    recipient: ["text", ({ recipient }) => recipient],
  });
}

/** A full page leaves its last event to the next one, so that the copies of an event stay together. */
function pageOf<Row extends EventSummary>(rows: Row[], limit: number, end: number): EventPage<Row> {
  if (rows.length < limit) return { rows, through: end, more: false };
  const lastId = rows.at(-1)?.id;
  const whole = rows.slice(0, rows.findLastIndex(({ id }) => id !== lastId) + 1 || limit);
  return { rows: whole, through: whole.at(-1)?.seq ?? end, more: true };
}
