import { sql } from "kysely";
import { streamProgress, type StreamProgress } from "../chain/status.ts";
import type { Db } from "../platform/database/database.ts";
import { TIP_SPLITTER } from "../payments/source.ts";

/** Of the follower that billing rides on. Undefined until it has run. */
export function followerProgress(db: Db): Promise<StreamProgress | undefined> {
  return streamProgress(db, TIP_SPLITTER);
}

/** Mandates and schedules reflect every event up to this ledger. */
export async function followedLedger(db: Db): Promise<number> {
  return (await followerProgress(db))?.cursorLedger ?? 0;
}

/** How far the chain has been read, for judging whether a mandate's time has run out. */
export interface Coverage {
  /** The close of the newest ledger. Null while the follower is behind, when it is only a guess. */
  readUntil: Date | null;
  /** When the newest gap that is neither filled nor accepted was found. */
  gapFoundAt: Date | null;
}

/** In one statement, since a page or a reindex changes the cursor and the gaps together. */
export async function coverage(db: Db): Promise<Coverage> {
  const { rows } = await sql<Coverage>`
    select case when cursor_ledger >= head_ledger then cursor_closed_at end as read_until,
      (select max(found_at) from chain_gaps where stream = name and accepted_at is null)
        as gap_found_at
    from chain_streams where name = ${TIP_SPLITTER}`.execute(db);
  return rows[0] ?? { readUntil: null, gapFoundAt: null };
}
