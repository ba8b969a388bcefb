import { sql } from "kysely";
import type { z } from "zod";
import { tokenOf, USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import type { earningsShape } from "./shapes.ts";

/** A row without a jar is the sum of its asset. */
interface Row {
  jarId: string | null;
  asset: string;
  totalEarnedRaw: bigint;
  heldRaw: bigint;
}

/** What tips have paid a wallet. Anyone can name it in a jar's splits, so the jars are paged. */
export async function readEarnings(
  { db, token: usdcToken }: { db: Db; token: string },
  wallet: string,
  { limit, offset }: { limit: number; offset: number },
): Promise<z.infer<typeof earningsShape>> {
  const { rows } = await sql<Row>`
    select * from ((
      select jar_id, asset, paid as total_earned_raw, held as held_raw
      from earnings where payee = ${wallet}
      order by asset <> ${USDC}, asset, paid desc, jar_id limit ${limit} offset ${offset}
    )
    union all
    select null, asset, sum(paid), sum(held)
    from earnings where payee = ${wallet} group by asset) earned
    order by asset <> ${USDC}, asset, total_earned_raw desc, jar_id`.execute(db);

  const named = rows.map((row) => ({ ...row, token: tokenOf(row.asset, usdcToken) }));
  const sums = named.filter(({ jarId }) => jarId === null);
  const main = sums.find(({ asset }) => asset === USDC);
  return {
    totalEarnedRaw: main?.totalEarnedRaw ?? 0n,
    heldRaw: main?.heldRaw ?? 0n,
    otherTokens: sums.filter((sum) => sum !== main),
    jars: named.flatMap(({ jarId, ...row }) => (jarId === null ? [] : { jarId, ...row })),
  };
}
