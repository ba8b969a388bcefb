import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";

export interface Totals {
  totalTips: number;
  totalAmountRaw: bigint;
  uniqueSupporters: number;
}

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

export async function readTotals(db: Db, book: number): Promise<Totals> {
  const totals = await db
    .selectFrom("bookTotals")
    .select(["tipCount as totalTips", "amount as totalAmountRaw", "supporters as uniqueSupporters"])
    .where("book", "=", book)
    .executeTakeFirst();
  return totals ?? { totalTips: 0, totalAmountRaw: 0n, uniqueSupporters: 0 };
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
    .select(["supporter as fromAddress", sql<string>`coalesce(imported_id, event_id)`.as("id")])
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
