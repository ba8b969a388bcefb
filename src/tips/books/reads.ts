import { sql, type RawBuilder } from "kysely";
import { eventIdSchema } from "../../chain/chain-event.ts";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { keyIn, opaqueCursor, pageOf } from "../../platform/http/paging.ts";

export interface ListedTip {
  eventId: string;
  id: string;
  txHash: string;
  fromAddress: string;
  amount: bigint;
  message: string;
  ledgerAt: Date;
  messageHidden: boolean;
  /** These two come with `shareOf`. The share is null unless it is known what the chain paid. */
  fee?: bigint;
  share?: bigint | null;
}

interface Stretch {
  limit: number;
  offset?: number;
  /** An event id. */
  before?: string;
  withPayments?: boolean;
  /** A wallet. */
  shareOf?: string;
}

/** A book's tips in USDC, newest first. */
export function listTips(
  db: Db,
  book: number,
  { limit, offset = 0, before, withPayments = false, shareOf }: Stretch,
): Promise<ListedTip[]> {
  // Matching the book as a range keeps it in the sort order, which only its own indexes provide.
  // With `=`, the planner may walk the primary key backwards through everyone else's tips.
  const newest = (payment: boolean) =>
    db
      .selectFrom("tips")
      .select(["book", "eventId", "txHash", "message", "ledgerAt", "messageHidden"])
      .select(["supporter as fromAddress", sql<string>`coalesce(public_id, event_id)`.as("id")])
      .select(sql<bigint>`amount - kept`.as("amount"))
      .$if(shareOf !== undefined, (tips) => tips.select(["fee", shareIn(shareOf).as("share")]))
      .where("book", ">=", book)
      .where(
        before === undefined
          ? sql<boolean>`book <= ${book}`
          : sql<boolean>`(book, event_id) < (${book}, ${before})`,
      )
      .where("asset", "=", USDC)
      .where("payment", "=", sql.lit(payment))
      .orderBy("book", "desc")
      .orderBy("eventId", "desc");
  if (!withPayments) return newest(false).limit(limit).offset(offset).execute();

  // Payments have an index of their own, so that a public feed never has to step over them.
  const head = (payment: boolean) => newest(payment).limit(offset + limit);
  return db
    .selectFrom(sql<ListedTip & { book: number }>`(${head(false)} union all ${head(true)})`.as("t"))
    .selectAll()
    .orderBy("book", "desc")
    .orderBy("eventId", "desc")
    .limit(limit)
    .offset(offset)
    .execute();
}

function shareIn(wallet: string | undefined): RawBuilder<bigint | null> {
  const place = sql`array_position(payees, ${wallet})`;
  return sql`case when basis not in ('estimate', 'unknown') then
    coalesce(paid[${place}]::numeric, 0) + coalesce(held[${place}]::numeric, 0) end`;
}

/** A cursor takes the place of the offset. */
export async function pageOfTips(
  db: Db,
  book: number,
  { limit, offset, cursor, withPayments }: Omit<Stretch, "before"> & { cursor?: string },
): Promise<{ tips: ListedTip[]; nextCursor: string | null }> {
  const start = cursor === undefined ? { offset } : { before: keyIn(cursor, eventIdSchema) };
  const found = await listTips(db, book, { ...start, limit: limit + 1, withPayments });
  const { data: tips, nextCursor } = pageOf(found, limit, ({ eventId }) => opaqueCursor(eventId));
  return { tips, nextCursor };
}

/** Only the creator sees a message that they have hidden. */
export function asPublic(tip: ListedTip): ListedTip {
  return tip.messageHidden ? { ...tip, message: "" } : tip;
}
