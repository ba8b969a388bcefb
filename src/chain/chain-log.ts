// The pages that a producer has stored and a consumer has yet to commit. The follower's log holds
// raw events; a consumer's log holds what it derived from them.
import { sql } from "kysely";
import { type Db, notify } from "../platform/database/database.ts";

/** The producer of a stream's raw events. */
export const FOLLOWER = "follower";

/** The topic of the notice that a page was appended. */
export const NEW_PAGE = "chain log";

/** Plain JSON. A `ChainEvent` is one. */
export interface LogEntry {
  /** Unique in its log, and sorts in chain order. */
  id: string;
  ledger: number;
  ledgerClosedAt: string;
}

interface Place {
  stream: string;
  producer: string;
  page: number;
}

/** The caller has locked the producer's row, which numbers the pages, so they commit in order. */
export async function appendPage(tx: Db, place: Place, entries: LogEntry[]): Promise<void> {
  const first = entries.reduce((a, b) => (b.ledger < a.ledger ? b : a));
  await tx
    .insertInto("chainLog")
    .values({
      ...place,
      firstLedger: first.ledger,
      firstClosedAt: new Date(first.ledgerClosedAt),
      entries: JSON.stringify(entries),
    })
    .execute();
  await notify(tx, NEW_PAGE);
}

export async function pageAfter(
  db: Db,
  { stream, producer, page }: Place,
): Promise<{ page: number; entries: LogEntry[] } | undefined> {
  const row = await db
    .selectFrom("chainLog")
    .select(["page", "entries"])
    .where((row) => row.and({ stream, producer }))
    .where("page", ">", page)
    .orderBy("page")
    .limit(1)
    .executeTakeFirst();
  return row && { page: row.page, entries: JSON.parse(row.entries) as LogEntry[] };
}

/** Deletes the pages that every consumer of the log has passed. */
export async function pruneLog(tx: Db, stream: string, producer: string): Promise<void> {
  await sql`
    delete from chain_log where stream = ${stream} and producer = ${producer} and page <= (
      select min(cursor) from chain_consumers where stream = ${stream} and reads = ${producer}
    )`.execute(tx);
}
