import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { newestFirst } from "./feed.ts";

interface Mark {
  recipient: string;
  seq: number;
  readAt: Date | string;
}

/** Returns how many of `seqs` were the creator's and unread. */
export function markRead(db: Db, creatorId: string, seqs: number[], now: Date): Promise<number> {
  const marks = [...new Set(seqs)].map((seq) => ({ recipient: creatorId, seq, readAt: now }));
  return withFeedLocked(db, creatorId, (tx) => markEachRead(tx, marks));
}

/** For any number of creators, whose feeds nobody else may be writing. Returns like `markRead`. */
export async function markEachRead(tx: Db, marks: Mark[]): Promise<number> {
  const asked = lookupSet("asked", marks, {
    recipient: ["text", ({ recipient }) => recipient],
    seq: ["bigint", ({ seq }) => seq],
    read_at: ["timestamptz", ({ readAt }) => readAt],
  });
  const upToAsked = newestFirst(sql`asked.recipient`, sql`seq <= asked.seq`);
  const { rows } = await sql<{ count: number }>`
    with marked as (
      select asked.*, coalesce(newest[2], 0) as previous
      from ${asked} cross join lateral (
        select array(select seq from (${upToAsked} limit 2) two) as newest offset 0
      ) found
      where newest[1] = asked.seq
        and not (select read @> asked.seq from feeds where recipient = asked.recipient)
    ), timed as (
      insert into feed_reads (recipient, sweep, seq, read_at)
      select recipient, false, seq, read_at from marked
    ), counted as (
      update feeds set unread = unread - count, read = read + ranges
      from (
        select recipient, count(*), range_agg(int8range(previous, seq, '(]')) as ranges
        from marked group by recipient
      ) change
      where feeds.recipient = change.recipient
    )
    select count(*) from marked`.execute(tx);
  return rows[0]?.count ?? 0;
}

/** Returns how many were unread. It writes two rows, however many that is. */
export function markAllRead(db: Db, creatorId: string, now: Date): Promise<number> {
  return withFeedLocked(db, creatorId, async (tx) => {
    const { rows } = await sql<{ count: number }>`
      with swept as (
        select newest.seq, unread as count from feeds, (${newestFirst(creatorId)} limit 1) newest
        where recipient = ${creatorId} and unread > 0
      ), timed as (
        insert into feed_reads (recipient, sweep, seq, read_at)
        select ${creatorId}, true, seq, ${now} from swept
      )
      update feeds set unread = 0, read = int8multirange(int8range(1, seq, '[]'))
      from swept where recipient = ${creatorId}
      returning count`.execute(tx);
    return rows[0]?.count ?? 0;
  });
}

/** The lock is a statement of its own, so that `mark` sees all that was committed before it. */
function withFeedLocked(
  db: Db,
  creatorId: string,
  mark: (tx: Db) => Promise<number>,
): Promise<number> {
  return db.transaction().execute(async (tx) => {
    const feed = await sql`select from feeds where recipient = ${creatorId} for update`.execute(tx);
    return feed.rows.length === 0 ? 0 : mark(tx);
  });
}
