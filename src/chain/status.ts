import type { Selectable } from "kysely";
import { later, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { firstUnreadLedger } from "./chain-event.ts";
import type { EventPage, Gap } from "./event-source.ts";
import { RpcError } from "./rpc-errors.ts";
import type { StreamTable } from "./schema.ts";
import type { Report } from "./stream.ts";

/** The network's target time from one ledger to the next. */
export const LEDGER_INTERVAL = 5 * SECOND;

export type StreamProgress = Selectable<StreamTable>;

export interface StreamStatus extends StreamProgress {
  /** Those that the operator has not accepted. */
  gaps: (Gap & { foundAt: Date })[];
}

export function progressReport(
  { cursor, head }: Pick<EventPage, "cursor" | "head">,
  now: Date,
): Report {
  // A full page may end in the middle of a ledger.
  const cursorLedger = firstUnreadLedger(cursor) - 1;
  return {
    cursorLedger,
    cursorClosedAt: later(head.closedAt, (cursorLedger - head.ledger) * LEDGER_INTERVAL),
    headLedger: head.ledger,
    polledAt: now,
    lastError: null,
  };
}

/** Anyone can read it, and only RPC's errors are worded with that in mind. */
export function publicReason(error: unknown): string {
  return error instanceof RpcError ? error.message : "Indexer poll failed. The log has the reason.";
}

/** Undefined until a follower has run. */
export function streamProgress(db: Db, stream: string): Promise<StreamProgress | undefined> {
  return db.selectFrom("chainStreams").selectAll().where("name", "=", stream).executeTakeFirst();
}

export async function streamStatus(db: Db, stream: string): Promise<StreamStatus | undefined> {
  const row = await streamProgress(db, stream);
  if (!row) return undefined;
  const gaps = await db
    .selectFrom("chainGaps")
    .select(["fromLedger", "toLedger", "foundAt"])
    .where("stream", "=", stream)
    .where("acceptedAt", "is", null)
    .orderBy("fromLedger")
    .execute();
  return { ...row, gaps };
}

/** By the clock, not by the last head seen, so that it grows while RPC is down or stands still. */
export function lagInTime({ cursorClosedAt, createdAt }: StreamProgress, now: Date): number {
  return Math.max(0, now.getTime() - (cursorClosedAt ?? createdAt).getTime());
}

export function lagInLedgers(progress: StreamProgress, now: Date): number {
  return Math.floor(lagInTime(progress, now) / LEDGER_INTERVAL);
}
