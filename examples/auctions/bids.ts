import { sql } from "kysely";
import type { Db } from "../../src/platform/database/database.ts";
import type { Migration } from "../../src/platform/database/migrate.ts";
import { rowSet } from "../../src/platform/database/row-set.ts";
import type { Bid } from "./bid-events.ts";

export const bidsMigration: Migration = {
  name: "bids",
  statements: `
    create table bids (
      id text primary key,
      seller text not null,
      bidder text not null,
      amount numeric not null
    )`,
};

/** Returns those that are new, in the chain's order. It is one statement, however many there are. */
export async function insertBids(tx: Db, bids: Bid[]): Promise<Bid[]> {
  const incoming = rowSet("incoming", bids, {
    id: ["text", (bid) => bid.id],
    seller: ["text", (bid) => bid.seller],
    bidder: ["text", (bid) => bid.bidder],
    amount: ["numeric", (bid) => bid.amount],
  });
  const { rows } = await sql<Bid>`
    with inserted as (insert into bids select * from ${incoming} on conflict do nothing returning *)
    select * from inserted order by id`.execute(tx);
  return rows;
}
