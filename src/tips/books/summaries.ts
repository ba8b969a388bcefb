import { sql } from "kysely";
import type { z } from "zod";
import { DAY, later } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { dayShape, supporterShape, totalsShape } from "./shapes.ts";

export async function readTotals(db: Db, book: number): Promise<z.infer<typeof totalsShape>> {
  const { rows } = await sql<{
    token: string | null;
    tipCount: number;
    totalAmountRaw: bigint;
    supporters: number;
  }>`
    select null as token, tip_count, amount as total_amount_raw, supporters
    from book_totals where book = ${book}
    union all
    select token, tip_count, amount, 0 from book_other_tokens where book = ${book}
    order by token`.execute(db);
  const main = rows.find(({ token }) => token === null);
  return {
    totalTips: main?.tipCount ?? 0,
    totalAmountRaw: main?.totalAmountRaw ?? 0n,
    uniqueSupporters: main?.supporters ?? 0,
    otherTokens: rows.flatMap(({ token, ...row }) => (token === null ? [] : { token, ...row })),
  };
}

/** Exactly `days` UTC days, the last of which holds `now`. */
export async function readSeries(
  db: Db,
  book: number,
  { days, now }: { days: number; now: Date },
): Promise<z.infer<typeof dayShape>[]> {
  const dates = Array.from({ length: days }, (_, index) =>
    later(now, (index + 1 - days) * DAY)
      .toISOString()
      .slice(0, 10),
  );
  const { rows } = await sql<{ index: number; tipCount: number; amount: bigint }>`
    select day - ${dates[0]}::date as index, tip_count, amount from book_days
    where book = ${book} and day between ${dates[0]} and ${dates.at(-1)}`.execute(db);
  const byIndex = new Map(rows.map((row) => [row.index, row]));
  return dates.map((date, index) => {
    const { tipCount = 0, amount = 0n } = byIndex.get(index) ?? {};
    return { date, tipCount, amountRaw: amount };
  });
}

/** Supporters who tie are in the order of their addresses. */
export function topSupporters(
  db: Db,
  book: number,
  limit: number,
): Promise<z.infer<typeof supporterShape>[]> {
  return db
    .selectFrom("bookSupporters")
    .select(["supporter as fromAddress", "tipCount", "amount as totalAmountRaw"])
    .where("book", "=", book)
    .orderBy("amount", "desc")
    .orderBy("supporter")
    .limit(limit)
    .execute();
}
