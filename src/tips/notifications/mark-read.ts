import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { newestFirst } from "./feed.ts";

/** Answers how many of `seqs` were the creator's and unread. */
export function markRead(db: Db, creatorId: string, seqs: number[], now: Date): Promise<number> {
  const marking = sql<Marked>`
    with marked as (
      select event.seq, coalesce(previous.seq, 0) as previous
      from feeds, unnest(${[...new Set(seqs)]}::bigint[]) asked
      cross join lateral (${newestFirst(creatorId, sql`seq = asked`)}) event
      left join lateral (${newestFirst(creatorId, sql`seq < asked`)} limit 1) previous on true
      where recipient = ${creatorId} and not read @> asked
    ), timed as (
      insert into feed_reads (recipient, sweep, seq, read_at)
      select ${creatorId}, false, seq, ${now} from marked
    )
    update feeds set unread = unread - count, read = read + ranges
    from (select count(*), range_agg(int8range(previous, seq, '(]')) as ranges from marked) change
    where recipient = ${creatorId} and count > 0
    returning count`;
  return withFeedLocked(db, creatorId, marking);
}

/** Answers how many were unread. It writes two rows, however many that is. */
export function markAllRead(db: Db, creatorId: string, now: Date): Promise<number> {
  const marking = sql<Marked>`
    with swept as (
      select newest.seq, unread as count from feeds, (${newestFirst(creatorId)} limit 1) newest
      where recipient = ${creatorId} and unread > 0
    ), timed as (
      insert into feed_reads (recipient, sweep, seq, read_at)
      select ${creatorId}, true, seq, ${now} from swept
    )
    update feeds set unread = 0, read = int8multirange(int8range(1, seq, '[]'))
    from swept where recipient = ${creatorId}
    returning count`;
  return withFeedLocked(db, creatorId, marking);
}

interface Marked {
  count: number;
}

/** The lock is a statement of its own, so that `marking` sees all that was committed before it. */
function withFeedLocked(db: Db, creatorId: string, marking: RawBuilder<Marked>): Promise<number> {
  return db.transaction().execute(async (tx) => {
    const feed = await sql`select from feeds where recipient = ${creatorId} for update`.execute(tx);
    if (feed.rows.length === 0) return 0;
    return (await marking.execute(tx)).rows[0]?.count ?? 0;
  });
}
