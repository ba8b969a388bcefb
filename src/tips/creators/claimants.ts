import { sql, type RawBuilder } from "kysely";
import type { Split } from "../../chain/contracts/tip-splitter.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Rename } from "../../payments/jars/timeline.ts";

export interface Claimant {
  id: string;
  book: number;
  wallet: string;
  jarId: string;
  splits: Split[];
}

/** By jar id, in the order of their claims. */
export type Claimants = Map<string, Claimant[]>;

export async function loadClaimants(db: Db, jarIds: Iterable<string>): Promise<Claimants> {
  const wanted = lookupSet("wanted", [...new Set(jarIds)], { jar_id: ["text", (id) => id] });
  const { rows } = await sql<Claimant>`
    select id, book, wallet, jar_id, splits from ${wanted} join creators using (jar_id)
    where claimed_at is not null order by claimed_at, book`.execute(db);
  const byJar: Claimants = new Map();
  for (const row of rows) byJar.set(row.jarId, [...(byJar.get(row.jarId) ?? []), row]);
  return byJar;
}

/** Whose tip it is: the owner's on chain or, if the chain knew no owner, the first claimant's. */
export function claimantOf(
  claimants: Claimants,
  jarId: string,
  owner: string | null,
): Claimant | undefined {
  return claimants.get(jarId)?.find(({ wallet }) => owner === null || wallet === owner);
}

/** Moves creators along with the jars that they own. Their slugs stay. */
export async function renameClaimed(tx: Db, renames: Rename[], now: Date): Promise<void> {
  if (renames.length === 0) return;
  await sql`
    update creators set jar_id = incoming.new_jar_id, updated_at = ${now}
    from ${renameSet(renames)}
    where wallet = incoming.owner and creators.jar_id = incoming.jar_id
      and claimed_at is not null`.execute(tx);
}

export function renameSet(renames: Rename[]): RawBuilder<unknown> {
  return lookupSet("incoming", renames, {
    jar_id: ["text", ({ jarId }) => jarId],
    owner: ["text", ({ owner }) => owner],
    new_jar_id: ["text", ({ newJarId }) => newJarId],
  });
}
