import { sql } from "kysely";
import { eventId } from "../../chain/chain-event.ts";
import type { TipEvent } from "../../chain/contracts/tip-splitter.ts";
import type { Db } from "../../platform/database/database.ts";
import { isImported } from "../books/tip-id.ts";

/** The last place in a ledger, where no contract's event can be. */
const LAST = { transaction: 2 ** 20 - 1, operation: 2 ** 12 - 1, index: 2 ** 32 - 1 };

/** Stands for the jar of a tip that Novatip stored before it recorded jars. No jar has this id. */
export const UNRECORDED_JAR = "\\unrecorded";

/** Early versions of Novatip wrote `<jarId>:<ledger>:<from>` in place of a hash. */
export const SYNTHETIC_HASH = /^(.*):\d+:[^:]+$/s;

export type TipFacts = Pick<
  TipEvent,
  "ledger" | "txHash" | "jarId" | "from" | "amount" | "message"
>;

/** `likelyJar` is its creator's. */
export type OldTipFacts = TipFacts & { likelyJar: string | null | undefined };

export type StoredTip = OldTipFacts & {
  eventId: string;
  publicId: string | null;
  imported: boolean;
};

/** Novatip kept no event ids, so its tips get stand-ins that sort within their ledgers. */
export function standInId(ledger: number, index: number): string {
  return eventId(ledger, LAST.transaction, LAST.operation, index);
}

export function endOfLedger(ledger: number): string {
  return standInId(ledger, LAST.index);
}

export function hasStandInId({ eventId, ledger }: StoredTip): boolean {
  return eventId >= standInId(ledger, 0);
}

/** The stored tips from the first ledger of `tips` to the last: one probe of the primary key. */
export async function storedAround(
  db: Db,
  tips: { ledger: number }[],
  condition = sql`true`,
): Promise<StoredTip[]> {
  if (tips.length === 0) return [];
  const first = tips.reduce((least, { ledger }) => Math.min(least, ledger), Infinity);
  const last = tips.reduce((most, { ledger }) => Math.max(most, ledger), 0);
  const { rows } = await sql<StoredTip>`
    select event_id, public_id, ledger, tx_hash, jar_id, supporter as from, amount, message,
      ${isImported} as imported,
      case when jar_id = ${UNRECORDED_JAR} then (
        select jar_id from creators where book = tips.book
      ) end as likely_jar
    from tips
    where event_id between ${eventId(first, 0, 0, 0)} and ${endOfLedger(last)} and ${condition}
    order by event_id`.execute(db);
  return rows;
}

const sameJar = (old: OldTipFacts, real: TipFacts): boolean =>
  (old.jarId === UNRECORDED_JAR ? old.likelyJar : old.jarId) === real.jarId;

/** From the surest to the least sure. Each pair has the same ledger, supporter and amount. */
const LIKENESSES: ((old: OldTipFacts, real: TipFacts) => boolean)[] = [
  (old, real) => old.txHash === real.txHash && sameJar(old, real) && old.message === real.message,
  (old, real) => old.txHash === real.txHash && sameJar(old, real),
  (old, real) => old.txHash === real.txHash && old.jarId === UNRECORDED_JAR,
  (old, real) => isSynthetic(old) && sameJar(old, real) && old.message === real.message,
  (old, real) => isSynthetic(old) && sameJar(old, real),
];

/**
 * Pairs Novatip's tips with the chain's, one to one. Novatip kept one tip for each hash, so the
 * others of that transaction find no partner, however alike they are.
 */
export function pairUp<Old extends OldTipFacts, Real extends TipFacts>(
  olds: Old[],
  reals: Real[],
): Map<Old, Real> {
  const keyOf = ({ ledger, from, amount }: TipFacts): string => `${ledger} ${from} ${amount}`;
  const free = new Map<string, Real[]>();
  for (const real of reals) {
    if (!free.get(keyOf(real))?.push(real)) free.set(keyOf(real), [real]);
  }
  const pairs = new Map<Old, Real>();
  for (const isAlike of reals.length > 0 ? LIKENESSES : []) {
    for (const old of olds.filter((each) => !pairs.has(each))) {
      const candidates = free.get(keyOf(old)) ?? [];
      const index = candidates.findIndex((real) => isAlike(old, real));
      const [real] = index < 0 ? [] : candidates.splice(index, 1);
      if (real) pairs.set(old, real);
    }
  }
  return pairs;
}

function isSynthetic({ txHash }: TipFacts): boolean {
  return SYNTHETIC_HASH.test(txHash);
}
