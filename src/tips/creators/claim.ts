import type { Split, TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { adoptTips } from "../books/amend.ts";
import { lockBooks } from "../books/lock.ts";
import { noteReading } from "../jars/mirror.ts";
import { loadClaimants } from "./claimants.ts";
import { ownCreator, type Creator } from "./profiles.ts";
import { assertClaimable, jarIdOf, slugIsTaken } from "./slugs.ts";

export interface ClaimContext {
  db: Db;
  clock: Clock;
  settings: Pick<Settings, "CREATOR_SLUG_HOLD_DAYS">;
  reader: Pick<TipSplitterReader, "getJar">;
}

interface Claim {
  slug: string;
  jarId?: string;
  displayName?: string | null;
  bio?: string | null;
  splits: Split[];
}

/** The one move off a placeholder: takes a slug and its jar, and adopts the tips that waited. */
export async function claimSlug(
  { db, clock, settings, reader }: ClaimContext,
  session: { accountId: string },
  { slug, splits, displayName, bio, jarId = jarIdOf(slug) }: Claim,
): Promise<Creator> {
  assertClaimable(slug);
  if (jarId !== jarIdOf(slug)) {
    throw new ApiError(400, "BAD_REQUEST", `jarId must be "${jarIdOf(slug)}", or left out.`);
  }
  const onChain = await reader.getJar(jarId).catch(() => {
    throw new ApiError(
      503,
      "CHAIN_UNAVAILABLE",
      "Cannot ask the chain who owns the jar. Try again.",
    );
  });

  return db.transaction().execute(async (tx) => {
    await lockBooks(tx);
    const now = clock();
    const { id, wallet, claimedAt } = await ownCreator(tx, session);
    const holdDays = settings.CREATOR_SLUG_HOLD_DAYS;
    if (await slugIsTaken(tx, slug, { creatorId: id, holdDays, now })) {
      throw new ApiError(409, "SLUG_TAKEN", `The slug "${slug}" is taken.`);
    }
    if (claimedAt) throw new ApiError(409, "ALREADY_CLAIMED", "You have claimed a slug already.");
    if (onChain ? onChain.owner !== wallet : (await loadClaimants(tx, [jarId])).has(jarId)) {
      throw new ApiError(409, "JARID_TAKEN", `The jar "${jarId}" belongs to another wallet.`);
    }

    const creator = await tx
      .updateTable("creators")
      .set({ slug, jarId, displayName, bio, splits: JSON.stringify(splits) })
      .set({ claimedAt: now, updatedAt: now })
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirstOrThrow();
    if (onChain) await noteReading(tx, jarId, onChain);
    await adoptTips(tx, await loadClaimants(tx, [jarId]));
    return creator;
  });
}
