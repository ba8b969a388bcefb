import { type Selectable, sql } from "kysely";
import { SECOND } from "../platform/clock.ts";
import type { Db, Tables } from "../platform/database/database.ts";
import type { Gap } from "./event-pager.ts";
import { RpcError } from "./rpc-errors.ts";
import type { StreamTable } from "./schema.ts";

/** The network's target time from one ledger to the next. */
export const LEDGER_INTERVAL = 5 * SECOND;

export type StreamProgress = Selectable<StreamTable>;

/** The events that a consumer has set aside under one key. */
interface WaitingKey {
  consumer: string;
  key: string;
  events: number;
  /** That of the oldest. */
  ledger: number;
  reason: string;
}

export interface StreamStatus extends StreamProgress {
  /** Those that the operator has not accepted. */
  gaps: (Gap & { foundAt: Date })[];
  undecodedEvents: number;
  waitingEvents: number;
  /** Oldest first. They do not hold `cursorLedger` back. */
  waiting: WaitingKey[];
}

/** Anyone can read it, and only RPC's errors are worded with that in mind. */
export function publicReason(error: unknown): string {
  return error instanceof RpcError ? error.message : "Indexer poll failed. The log has the reason.";
}

/** The follower's own place, whatever the consumers have done. Undefined until it has run. */
export function streamProgress(db: Db, stream: string): Promise<StreamProgress | undefined> {
  return db.selectFrom("chainStreams").selectAll().where("name", "=", stream).executeTakeFirst();
}

interface StatusRow extends Omit<StreamStatus, "gaps"> {
  gaps: (Gap & { foundAt: string })[];
  unreadLedger: number | null;
  unreadClosedAt: Date | null;
  consumerError: string | null;
}

/**
 * How far the follower and all of `consumers` (by default, every one) have got. It is one statement,
 * since a page moves from one log to the next, and a reindex changes cursor and gaps together.
 */
export async function streamStatus(
  db: Db,
  stream: string,
  consumers?: string[],
): Promise<StreamStatus | undefined> {
  const isWanted = (column: string) =>
    consumers ? sql`${sql.ref(column)} = any(${consumers}::text[])` : sql`true`;
  const { rows } = await sql<StatusRow>`
    with consumer as (
      select * from chain_consumers where stream = ${stream} and ${isWanted("name")}
    ), aside as (
      select consumer, keys, reason, ledger from set_aside_events
      where stream = ${stream} and ${isWanted("consumer")}
    ), waiting as (
      select consumer, key, count(*) as events, min(reason) as reason,
        min(ledger) as ledger
      from aside, jsonb_array_elements_text(keys) as key
      group by consumer, key
    )
    select chain_streams.*, unread.*, counts.*,
      (select min(last_error) from consumer) as consumer_error,
      (select coalesce(json_agg(waiting order by ledger, key), '[]') from waiting) as waiting,
      (select coalesce(json_agg(json_build_object(
          'fromLedger', from_ledger, 'toLedger', to_ledger, 'foundAt', found_at
        ) order by from_ledger), '[]')
        from chain_gaps where stream = ${stream} and accepted_at is null) as gaps
    from chain_streams, (
      select min(first_ledger) as unread_ledger, min(first_closed_at) as unread_closed_at
      from consumer join chain_log as log
        on log.stream = consumer.stream and producer = reads and page > cursor
    ) as unread, (
      select count(*) - count(keys) as undecoded_events, count(keys) as waiting_events from aside
    ) as counts
    where name = ${stream}`.execute(db);
  if (!rows[0]) return undefined;

  const { unreadLedger, unreadClosedAt, consumerError, gaps, ...status } = rows[0];
  const isHeldBack = unreadLedger !== null && unreadLedger <= (status.cursorLedger ?? 0);
  return {
    ...status,
    ...(isHeldBack && { cursorLedger: unreadLedger - 1, cursorClosedAt: unreadClosedAt }),
    lastError: status.lastError ?? consumerError,
    gaps: gaps.map((gap) => ({ ...gap, foundAt: new Date(gap.foundAt) })),
  };
}

/** Every run of unread ledgers, accepted or not, oldest first. */
export function gapsOf(db: Db, stream: string): Promise<Tables["chainGaps"][]> {
  return db
    .selectFrom("chainGaps")
    .selectAll()
    .where("stream", "=", stream)
    .orderBy("toLedger")
    .execute();
}

/** By the clock, not by the last head seen, so that it grows while RPC is down or stands still. */
export function lagInTime({ cursorClosedAt, createdAt }: StreamProgress, now: Date): number {
  return Math.max(0, now.getTime() - (cursorClosedAt ?? createdAt).getTime());
}

export function lagInLedgers(progress: StreamProgress, now: Date): number {
  return Math.floor(lagInTime(progress, now) / LEDGER_INTERVAL);
}
