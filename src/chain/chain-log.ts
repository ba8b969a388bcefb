// The pages that a producer has stored and a consumer has yet to commit. The follower's log holds
// raw events; a consumer's log holds what it derived from them.
import { sql } from "kysely";
import { type Db, notify } from "../platform/database/database.ts";

/** The producer of a stream's raw events. */
export const FOLLOWER = "follower";

/** The topic of the notice that a page was appended. */
export const NEW_PAGE = "chain log";

/** About 2 MB each, when full. */
const RECENT_PAGES = 8;

/** Plain JSON, and shared between readers, who must not change it. A `ChainEvent` is one. */
export interface LogEntry {
  /** Unique in its log, and sorts in chain order. */
  id: string;
  ledger: number;
  ledgerClosedAt: string;
}

export interface Place {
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

/** Reads pages, and spares the database and the parser those that this process has just appended. */
export class LogReader {
  readonly #db: Db;
  readonly #recent = new Map<string, LogEntry[]>();

  constructor(db: Db) {
    this.#db = db;
  }

  /** Only for a page that has committed. */
  remember(place: Place, entries: LogEntry[]): void {
    this.#recent.set(keyOf(place), entries);
    const [oldest = ""] = this.#recent.keys();
    if (this.#recent.size > RECENT_PAGES) this.#recent.delete(oldest);
  }

  async pageAfter({
    page: after,
    ...log
  }: Place): Promise<{ page: number; entries: LogEntry[] } | undefined> {
    const pages = this.#db.selectFrom("chainLog").where((row) => row.and(log));
    const next = await pages
      .select("page")
      .where("page", ">", after)
      .orderBy("page")
      .limit(1)
      .executeTakeFirst();
    if (!next) return undefined;
    const { page } = next;
    const entries = this.#recent.get(keyOf({ ...log, page }));
    if (entries) return { page, entries };
    const row = await pages.select("entries").where("page", "=", page).executeTakeFirst();
    return row && { page, entries: JSON.parse(row.entries) as LogEntry[] };
  }
}

const keyOf = ({ stream, producer, page }: Place): string => `${stream} ${producer} ${page}`;

/** Deletes the pages that every consumer of the log has passed. */
export async function pruneLog(tx: Db, stream: string, producer: string): Promise<void> {
  await sql`
    delete from chain_log where stream = ${stream} and producer = ${producer} and page <= (
      select min(cursor) from chain_consumers where stream = ${stream} and reads = ${producer}
    )`.execute(tx);
}
