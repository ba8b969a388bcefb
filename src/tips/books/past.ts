import { sql } from "kysely";
import type { Payment } from "../../payments/payment.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { lockBooks } from "./lock.ts";

/** What a tip takes from a past one that has its event id. */
export interface PastMatch {
  publicId: string | null;
  messageHidden: boolean;
  payment: boolean;
  /** It is that very tip, read again after a return to its contract. */
  wasAnnounced: boolean;
}

/** Sets every tip aside under its contract, empties what was built on them, and returns how many. */
export async function retireBooks(tx: Db, contractId: string, now: Date): Promise<number> {
  await lockBooks(tx);
  const { numAffectedRows } = await sql`
    insert into past_tips select ${contractId}, ${now}, * from tips`.execute(tx);
  await sql`
    truncate tips, earnings,
      book_totals, book_days, book_supporters, book_collaborators`.execute(tx);
  return Number(numAffectedRows);
}

/**
 * By event id. A network that was reset uses its event ids again, and a receiver would drop a new
 * tip with an id that it has seen, so that tip's id also takes the start of its transaction hash.
 */
export async function matchPastTips(db: Db, tips: Payment[]): Promise<Map<string, PastMatch>> {
  if (tips.length === 0 || !(await hasPastTips(db))) return new Map();
  const incoming = lookupSet("incoming", tips, {
    event_id: ["text", ({ id }) => id],
    hash: ["text", ({ txHash }) => txHash],
  });
  const { rows } = await sql<PastMatch & { eventId: string }>`
    select distinct on (event_id) event_id, tx_hash = hash as was_announced,
      case when tx_hash = hash then public_id else event_id || '-' || left(hash, 8) end as public_id,
      tx_hash = hash and message_hidden as message_hidden,
      tx_hash = hash and payment as payment
    from ${incoming} join past_tips using (event_id)
    order by event_id, was_announced desc, retired_at desc`.execute(db);
  return new Map(rows.map((match) => [match.eventId, match]));
}

async function hasPastTips(db: Db): Promise<boolean> {
  return (await db.selectFrom("pastTips").select("eventId").limit(1).execute()).length > 0;
}

export async function newestTransaction(db: Db): Promise<string | undefined> {
  const newest = db.selectFrom("tips").select("txHash").orderBy("eventId", "desc").limit(1);
  return (await newest.executeTakeFirst())?.txHash;
}
