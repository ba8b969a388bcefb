import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { claimantOf, type Claimants } from "../creators/claimants.ts";
import { renameSet, type Rename } from "../jars/rename.ts";
import { dropEmptyRollups, entry, rollUpBooks, rollUpEarnings } from "./rollups.ts";
import { divisionColumns, divisionValues, estimate, type Division } from "./shares.ts";
import { inSpan, spanSet, type OwnerCorrection } from "./spans.ts";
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
