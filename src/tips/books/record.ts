import { sql } from "kysely";
import type { Payment } from "../../payments/payment.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet, rowSet } from "../../platform/database/row-set.ts";
import type { Division } from "../../payments/shares.ts";
import { divisionColumns, divisionValues, entry, rollUpBooks, rollUpEarnings } from "./rollups.ts";

export interface NewTip {
  event: Payment;
  creator: { book: number } | undefined;
  division: Division;
  /** Set where callers cannot go by the event id. */
  publicId?: string | null;
  messageHidden?: boolean;
  payment?: boolean;
}

/** Those that are not stored yet, once each. At the head of the chain, one probe shows that none is. */
export async function unstored(db: Db, payments: Payment[]): Promise<Payment[]> {
  if (payments.length === 0) return [];
  const { newest } = await db
    .selectFrom("tips")
    .select(sql<string>`coalesce(max(event_id), '')`.as("newest"))
    .executeTakeFirstOrThrow();
  const older = payments.filter(({ id }) => id <= newest);
  const seen = new Set<string>();
  if (older.length > 0) {
    const { rows } = await sql<{ eventId: string }>`
      select event_id from ${lookupSet("wanted", older, { event_id: ["text", ({ id }) => id] })}
      join tips using (event_id)`.execute(db);
    for (const { eventId } of rows) seen.add(eventId);
  }
  return payments.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/**
 * Stores and rolls up tips that `unstored` has let through under `lockBooks`. Looking first is
 * cheaper than `on conflict`, which probes the key twice for every row.
 */
export async function recordTips(tx: Db, tips: NewTip[]): Promise<void> {
  if (tips.length === 0) return;

  const incoming = rowSet<NewTip>("incoming", tips, {
    event_id: ["text", ({ event }) => event.id],
    public_id: ["text", ({ publicId }) => publicId],
    ledger: ["integer", ({ event }) => event.ledger],
    ledger_at: ["timestamptz", ({ event }) => event.closedAt],
    tx_hash: ["text", ({ event }) => event.txHash],
    jar_id: ["text", ({ event }) => event.jarId],
    jar_owner: ["text", ({ event }) => event.to],
    book: ["integer", ({ creator }) => creator?.book],
    unclaimed_jar: ["text", ({ creator, event }) => (creator ? null : event.currentJarId)],
    supporter: ["text", ({ event }) => event.from],
    asset: ["text", ({ event }) => event.asset],
    amount: ["numeric", ({ event }) => String(event.amount)],
    fee: ["numeric", ({ event }) => String(event.fee)],
    message: ["text", ({ event }) => event.message],
    message_hidden: ["boolean", ({ messageHidden = false }) => messageHidden],
    payment: ["boolean", ({ payment = false }) => payment],
    ...divisionColumns(),
  });
  const plain = sql`
    event_id, public_id, ledger, ledger_at, tx_hash, jar_id, jar_owner, book, unclaimed_jar,
    supporter, asset, amount, fee, message, message_hidden, payment`;
  await sql`
    with entries as (
      insert into tips (${plain}, basis, payees, paid, held, kept)
      select ${plain}, ${divisionValues} from ${incoming}
      returning ${entry(1, "tips")}
    ), ${rollUpBooks}, ${rollUpEarnings}
    select`.execute(tx);
}
