import { sql } from "kysely";
import type { z } from "zod";
import { USDC } from "../../payments/assets.ts";
import { DAY, later } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { dayShape, supporterShape, totalsShape } from "./shapes.ts";

export async function readTotals(db: Db, book: number): Promise<z.infer<typeof totalsShape>> {
  const rows = await db
    .selectFrom("bookTotals")
    .select(["asset as token", "tipCount", "amount as totalAmountRaw", "supporters"])
    .where("book", "=", book)
    .orderBy("asset")
    .execute();
  const usdc = rows.find(({ token }) => token === USDC);
  return {
    totalTips: usdc?.tipCount ?? 0,
    totalAmountRaw: usdc?.totalAmountRaw ?? 0n,
    uniqueSupporters: usdc?.supporters ?? 0,
    otherTokens: rows.filter((row) => row !== usdc),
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
    where book = ${book} and asset = ${USDC}
      and day between ${dates[0]} and ${dates.at(-1)}`.execute(db);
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
    .where("asset", "=", USDC)
    .orderBy("amount", "desc")
    .orderBy("supporter")
    .limit(limit)
    .execute();
}
