import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";

/** The tips to one jar from one event id up to, but not including, another. */
export interface Span {
  jarId: string;
  from: string;
  until: string;
}

export interface OwnerCorrection extends Span {
  owner: string | null;
}

export function spanSet(spans: (Span & Partial<OwnerCorrection>)[]): RawBuilder<unknown> {
  return lookupSet("incoming", spans, {
    jar_id: ["text", ({ jarId }) => jarId],
    from_id: ["text", ({ from }) => from],
    until_id: ["text", ({ until }) => until],
    owner: ["text", ({ owner }) => owner],
  });
}

/** Joins `tips` to a `spanSet`. Corrections are too rare to earn an index by jar. */
export const inSpan = sql`
  tips.jar_id = incoming.jar_id
  and tips.event_id >= incoming.from_id and tips.event_id < incoming.until_id`;

export async function tipsDividedBySplits(
  db: Db,
  spans: Span[],
): Promise<{ id: string; txHash: string; from: string; amount: bigint }[]> {
  if (spans.length === 0) return [];
  const { rows } = await sql<{ id: string; txHash: string; from: string; amount: bigint }>`
    select event_id as id, tx_hash, supporter as from, amount
    from tips, ${spanSet(spans)}
    where ${inSpan} and basis = 'splits'`.execute(db);
  return rows;
}
