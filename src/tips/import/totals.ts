import { sql } from "kysely";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { isImported } from "../books/tip-id.ts";
import type { ImportContext } from "./context.ts";
import { localCreators } from "./copies.ts";

export const STROOPS = /^[0-9]{1,39}$/;

interface Total {
  tipCount: number;
  amount: bigint;
}

export interface Comparison extends Total {
  creators: number;
  /** How many creators' totals are not Novatip's. */
  differing: number;
}

/** Holds Novatip's sums, taken by Novatip's database, against the totals that the API serves. */
export async function compareTotals({ source, db, report }: ImportContext): Promise<Comparison> {
  const result: Comparison = { creators: 0, differing: 0, tipCount: 0, amount: 0n };
  const sums = source.batches<{ id: string; count: string; sum: string }>(`
    select "Creator".id, coalesce(count, 0) as count, coalesce(sum, 0) as sum
    from "Creator" left join (
      select "creatorId", count(*),
        sum(case when amount ~ '${STROOPS.source}' then amount::numeric end)
      from "Tip" group by 1
    ) tips on "creatorId" = "Creator".id`);

  for await (const rows of sums) {
    const ids = rows.map(({ id }) => id);
    const creators = await localCreators(db, ids);
    const books = [...creators.values()].map(({ book }) => book);
    const totals = await importedTotals(db, books);
    for (const { id, count, sum } of rows) {
      const creator = creators.get(id);
      if (!creator) {
        report.note(`creator ${id}`, "was deleted here after an earlier run, and stays deleted");
        continue;
      }
      const { tipCount = 0, amount = 0n } = totals.get(creator.book) ?? {};
      result.creators += 1;
      result.tipCount += tipCount;
      result.amount += amount;
      if (tipCount === Number(count) && amount === BigInt(sum)) continue;
      result.differing += 1;
      report.note(
        `creator ${id}`,
        `totals differ: ${count} tips and ${sum} stroops in Novatip, ${tipCount} and ${amount} here`,
      );
    }
  }
  return result;
}

/** By book, less the tips that only Ledgerbell has seen. Novatip counts a share that a tipper kept. */
async function importedTotals(db: Db, books: number[]): Promise<Map<number, Total>> {
  const inBooks = sql`book in (select unnest(${books}::integer[]))`;
  const counted = sql`${inBooks} and asset = ${USDC}`;
  const isPaired = sql`exists (select from imported_rows where kind = 'tip' and local_id = event_id)`;
  const { rows } = await sql<Total & { book: number }>`
    select book, sum(tip_count)::bigint as tip_count, sum(amount) as amount from (
      select book, tip_count, amount from book_totals where ${counted}
      union all
      select book, -1, -amount from tips where ${counted} and not ${isImported} and not ${isPaired}
      union all
      select book, 0, kept from tips where ${counted} and kept > 0
    ) parts group by book`.execute(db);
  return new Map(rows.map((total) => [total.book, total]));
}
