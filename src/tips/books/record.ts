import { sql } from "kysely";
import type { TipEvent } from "../../chain/contracts/tip-splitter.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet, rowSet } from "../../platform/database/row-set.ts";
import { entry, rollUpBooks, rollUpEarnings } from "./rollups.ts";
import { divisionColumns, divisionValues, type Division } from "./shares.ts";

export interface NewTip {
  event: TipEvent;
  /** ISO 8601. */
  ledgerAt: string;
  jarOwner: string | null;
  /** The id that the jar has now, for as long as it stayed with `jarOwner`. */
  currentJarId: string;
  otherToken: string | undefined;
  creator: { book: number } | undefined;
  division: Division;
}

export async function storedAmong(db: Db, tips: { id: string }[]): Promise<Set<string>> {
  if (tips.length === 0) return new Set();
  const { rows } = await sql<{ eventId: string }>`
    select event_id from ${lookupSet("wanted", tips, { event_id: ["text", ({ id }) => id] })}
    join tips using (event_id)`.execute(db);
  return new Set(rows.map(({ eventId }) => eventId));
}

/** Stores and rolls up the tips that are not stored yet, in one statement, and answers those. */
export async function recordTips<Tip extends NewTip>(tx: Db, tips: Tip[]): Promise<Tip[]> {
  if (tips.length === 0) return [];
  const incoming = rowSet<NewTip>("incoming", tips, {
    event_id: ["text", ({ event }) => event.id],
    ledger: ["integer", ({ event }) => event.ledger],
    ledger_at: ["timestamptz", ({ ledgerAt }) => ledgerAt],
    tx_hash: ["text", ({ event }) => event.txHash],
    jar_id: ["text", ({ event }) => event.jarId],
    jar_owner: ["text", ({ jarOwner }) => jarOwner],
    book: ["integer", ({ creator }) => creator?.book],
    unclaimed_jar: ["text", ({ creator, currentJarId }) => (creator ? null : currentJarId)],
    supporter: ["text", ({ event }) => event.from],
    other_token: ["text", ({ otherToken }) => otherToken],
    amount: ["numeric", ({ event }) => String(event.amount)],
    fee: ["numeric", ({ event }) => String(event.fee)],
    message: ["text", ({ event }) => event.message],
    ...divisionColumns,
  });
  const plain = sql`
    event_id, ledger, ledger_at, tx_hash, jar_id, jar_owner, book, unclaimed_jar, supporter,
    other_token, amount, fee, message`;
  const { rows } = await sql<{ ids: string[] | null }>`
    with entries as (
      insert into tips (${plain}, basis, payees, paid, held)
      select ${plain}, ${divisionValues} from ${incoming}
      on conflict (event_id) do nothing
      returning event_id, ${entry(1, "tips")}
    ), ${rollUpBooks}, ${rollUpEarnings}
    select json_agg(event_id) as ids from entries`.execute(tx);

  const stored = new Set(rows[0]?.ids);
  return tips.filter(({ event }) => stored.delete(event.id));
}
