import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { cursorAfter, eventIdOf } from "./cursor.ts";

export interface ListedTip {
  eventId: string;
  id: string;
  txHash: string;
  fromAddress: string;
  amount: bigint;
  message: string;
  ledgerAt: Date;
  messageHidden: boolean;
}

/** A book's tips in the main token, newest first. `before` is an event id. */
export function listTips(
  db: Db,
  book: number,
  { limit, offset = 0, before }: { limit: number; offset?: number; before?: string },
): Promise<ListedTip[]> {
  // Matching the book as a range keeps it in the sort order, which only `tips_by_book` provides.
  // With `=`, the planner may walk the primary key backwards through everyone else's tips.
  const tips = db
    .selectFrom("tips")
    .select(["eventId", "txHash", "amount", "message", "ledgerAt", "messageHidden"])
    .select(["supporter as fromAddress", sql<string>`coalesce(public_id, event_id)`.as("id")])
    .where("book", ">=", book)
    .where("otherToken", "is", null)
    .orderBy("book", "desc")
    .orderBy("eventId", "desc");
  const upToCursor =
    before === undefined
      ? tips.where("book", "<=", book)
      : tips.where(sql<boolean>`(book, event_id) < (${book}, ${before})`);
  return upToCursor.limit(limit).offset(offset).execute();
}

/** A cursor takes the place of the offset. */
export async function pageOfTips(
  db: Db,
  book: number,
  { limit, offset, cursor }: { limit: number; offset?: number; cursor?: string },
): Promise<{ tips: ListedTip[]; nextCursor: string | null }> {
  const start = cursor === undefined ? { offset } : { before: eventIdOf(cursor) };
  const found = await listTips(db, book, { ...start, limit: limit + 1 });
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { tips: found.slice(0, limit), nextCursor: last ? cursorAfter(last.eventId) : null };
}

/** Only the creator sees a message that they have hidden. */
export function asPublic(tip: ListedTip): ListedTip {
  return tip.messageHidden ? { ...tip, message: "" } : tip;
}
