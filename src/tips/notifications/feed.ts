import { sql, type RawBuilder } from "kysely";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import type { EndpointNotice } from "../../delivery/endpoints/health.ts";
import type { Db } from "../../platform/database/database.ts";
import { hasId } from "../books/tip-id.ts";

export interface FeedEntry {
  seq: number;
  type: string;
  payload: string;
  createdAt: Date;
  readAt: Date | null;
  sentAt: Date | null;
  /** A hidden message is taken out of its event, and stays in the books. */
  hiddenMessage: string | null;
}

export interface FeedPage {
  limit: number;
  offset: number;
  unread: boolean;
  /** Only events with a lower number. */
  before?: number;
}

/**
 * A creator's notifications that meet `condition`, newest first. With a plain `=`, the planner may
 * walk everybody's events by `seq` in the hope of meeting this creator's soon.
 */
export function newestFirst(
  creatorId: string | RawBuilder<unknown>,
  condition = sql`true`,
): RawBuilder<unknown> {
  return sql`
    select seq, id, type, payload, created_at from events
    where recipient = any(array[${creatorId}]) and is_notification(product, type) and ${condition}
    order by recipient desc, seq desc`;
}

export async function listFeed(db: Db, creatorId: string, page: FeedPage): Promise<FeedEntry[]> {
  const { limit, offset, unread, before = null } = page;
  const { rows } = await sql<FeedEntry>`
    with spans as (
      select span from feeds, unnest(
        int8multirange(int8range(1, ${before})) - ${unread ? sql`read` : sql`'{}'`}
      ) span
      where recipient = ${creatorId} order by span desc
    ), page as (
      select entry.* from spans cross join lateral (
        ${newestFirst(creatorId, sql`seq >= lower(span) and seq < coalesce(upper(span), ${END})`)}
        limit ${limit + offset}
      ) entry
      order by span desc, seq desc limit ${limit} offset ${offset}
    )
    select page.*, ${readAt(creatorId)} as read_at,
      (select sent_at from feed_mails where seq = page.seq),
      (select message from tips where ${hasId(sql`page.id`)} and message_hidden) as hidden_message
    from page order by seq desc`.execute(db);
  return rows;
}

export async function countUnread(db: Db, creatorId: string): Promise<number> {
  const { rows } = await sql<{ unread: number }>`
    select unread from feeds where recipient = ${creatorId}`.execute(db);
  return rows[0]?.unread ?? 0;
}

const END = sql`${Number.MAX_SAFE_INTEGER}::bigint`;

function readAt(creatorId: string): RawBuilder<unknown> {
  return sql`coalesce(
    (select read_at from feed_reads where recipient = ${creatorId} and not sweep and seq = page.seq),
    (select read_at from feed_reads where recipient = ${creatorId} and sweep and seq >= page.seq
      order by seq limit 1)
  )`;
}

/** The endpoints that `entries` are about, as far as they still exist. */
export async function endpointsIn(db: Db, entries: FeedEntry[]): Promise<Endpoint[]> {
  const ids = entries
    .filter(({ type }) => type !== "tip.received")
    .map(({ payload }) => (JSON.parse(payload) as EndpointNotice).endpointId);
  if (ids.length === 0) return [];
  return db.selectFrom("endpoints").selectAll().where("publicId", "in", ids).execute();
}
