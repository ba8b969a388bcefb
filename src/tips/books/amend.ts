import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Span } from "../../payments/jars/jar.ts";
import type { OwnerCorrection, Rename } from "../../payments/jars/timeline.ts";
import { estimate, type Division } from "../../payments/shares.ts";
import { claimantOf, renameSet, type Claimants } from "../creators/claimants.ts";
import {
  divisionColumns,
  divisionValues,
  dropEmptyRollups,
  entry,
  rollUpBooks,
  rollUpEarnings,
} from "./rollups.ts";
import { isImported } from "./tip-id.ts";

export interface Redivision {
  eventId: string;
  division: Division;
}

/** Gives claimants the unclaimed tips that are theirs by the rule of `claimantOf`. */
export async function adoptTips(tx: Db, byJar: Claimants): Promise<void> {
  const claimants = [...byJar.values()].flat();
  if (claimants.length === 0) return;
  const incoming = lookupSet("incoming", claimants, {
    book: ["integer", ({ book }) => book],
    jar_id: ["text", ({ jarId }) => jarId],
    wallet: ["text", ({ wallet }) => wallet],
    takes_unowned: ["boolean", (each) => claimantOf(byJar, each.jarId, null) === each],
  });
  // An unclaimed tip is in no book, so there is nothing to take back, and earnings stay as they are.
  const { rows } = await sql<{ eventId: string; book: number; amount: bigint }>`
    with entries as (
      update tips set book = incoming.book, unclaimed_jar = null from ${incoming}
      where tips.unclaimed_jar = incoming.jar_id
        and coalesce(tips.jar_owner = incoming.wallet, incoming.takes_unowned)
      returning tips.event_id, ${entry(1, "tips")}
    ), ${rollUpBooks}
    select event_id, book, amount from entries where basis = 'estimate'`.execute(tx);

  const byBook = new Map(claimants.map((claimant) => [claimant.book, claimant]));
  await redivideTips(
    tx,
    rows.map(({ eventId, book, amount }) => ({
      eventId,
      division: estimate(amount, byBook.get(book)),
    })),
  );
}

/**
 * Takes tips out of their books when the jar turns out to have had another owner at the time. An
 * imported tip stays in its book, which no assumption about the owner put it in.
 */
export async function correctOwners(tx: Db, spans: OwnerCorrection[]): Promise<void> {
  if (spans.length === 0) return;
  await amend(tx, {
    incoming: spanSet(spans),
    where: sql`${inSpan} and tips.jar_owner is distinct from incoming.owner
      and not (${isImported} and tips.book is not null)`,
    set: sql`jar_owner = incoming.owner, book = null, unclaimed_jar = tips.jar_id`,
  });
}

export async function redivideTips(tx: Db, tips: Redivision[]): Promise<void> {
  if (tips.length === 0) return;
  await amend(tx, {
    incoming: lookupSet<Redivision>("incoming", tips, {
      event_id: ["text", ({ eventId }) => eventId],
      ...divisionColumns(),
    }),
    where: sql`tips.event_id = incoming.event_id`,
    set: sql`(basis, payees, paid, held, kept) = (${divisionValues})`,
  });
}

/** Lets an owner's unclaimed tips follow their jar to its new id. */
export async function renameUnclaimed(tx: Db, renames: Rename[]): Promise<void> {
  if (renames.length === 0) return;
  await sql`
    update tips set unclaimed_jar = incoming.new_jar_id
    from ${renameSet(renames)}
    where tips.unclaimed_jar = incoming.jar_id and tips.jar_owner = incoming.owner`.execute(tx);
}

/** Changes stored tips, takes their old form out of the rollups, and puts the new one in. */
async function amend(
  tx: Db,
  { incoming, where, set }: Record<"incoming" | "where" | "set", RawBuilder<unknown>>,
): Promise<void> {
  const { rows } = await sql<{ books: number[]; payees: string[] }>`
    with amended as (
      update tips set ${set} from ${incoming} where ${where} returning ${entry(1, "tips")}
    ), entries as (
      select * from amended
      union all
      -- This still sees the rows as they were before the update.
      select ${entry(-1, "tips")} from tips, ${incoming} where ${where}
    ), ${rollUpBooks}, ${rollUpEarnings}
    select array(select distinct book from tallies) as books,
      array(select distinct payee from payouts) as payees`.execute(tx);
  for (const touched of rows) await dropEmptyRollups(tx, touched);
}

function spanSet(spans: (Span & Partial<OwnerCorrection>)[]): RawBuilder<unknown> {
  return lookupSet("incoming", spans, {
    jar_id: ["text", ({ jarId }) => jarId],
    from_id: ["text", ({ from }) => from],
    until_id: ["text", ({ until }) => until],
    owner: ["text", ({ owner }) => owner],
  });
}

/** Joins `tips` to a `spanSet`. Corrections are too rare to earn an index by jar. */
const inSpan = sql`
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
