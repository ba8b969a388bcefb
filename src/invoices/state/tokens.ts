import { sql } from "kysely";
import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import type { Db } from "../../platform/database/database.ts";

export async function loadTokens(db: Db, addresses: string[]): Promise<Map<string, TokenInfo>> {
  const { rows } = await sql<TokenInfo>`
    select address, symbol, decimals from invoice_tokens
    where address = any(${[...new Set(addresses)]}::text[])`.execute(db);
  return new Map(rows.map((token) => [token.address, token]));
}

export async function saveToken(db: Db, token: TokenInfo): Promise<void> {
  await db
    .insertInto("invoiceTokens")
    .values(token)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
