import { isDeepStrictEqual } from "node:util";
import type { Session } from "../../accounts/sessions.ts";
import type { Split, TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { adoptTips } from "../books/amend.ts";
import { withBooksLocked } from "../books/lock.ts";
import { noteReading } from "../../payments/jars/mirror.ts";
import { slugIsTaken, slugTaken, type SlugContext } from "./availability.ts";
import { loadClaimants } from "./claimants.ts";
import { ownCreator, updateCreator, type Creator } from "./profiles.ts";
import { assertClaimable, jarIdOf } from "./slugs.ts";

export interface ClaimContext extends SlugContext {
  reader: Pick<TipSplitterReader, "getJar">;
}

interface Claim {
  slug: string;
  jarId?: string;
  displayName?: string | null;
  bio?: string | null;
  avatarUrl?: string | null;
  splits: Split[];
}

/** The one move off a placeholder: takes a slug and its jar, and adopts the tips that waited. */
export async function claimSlug(
  { db, clock, settings, reader }: ClaimContext,
  session: Session,
  { slug, splits, jarId = jarIdOf(slug), ...profile }: Claim,
): Promise<Creator> {
  assertClaimable(slug);
  if (jarId !== jarIdOf(slug)) {
    throw new ApiError(400, "BAD_REQUEST", `jarId must be "${jarIdOf(slug)}", or left out.`);
  }
  const onChain = await reader.getJar(jarId).catch(() => {
    throw new ApiError(
      503,
      "CHAIN_UNAVAILABLE",
      "The Stellar network cannot be reached to check this name. Try again.",
    );
  });

  return withBooksLocked(db, async (tx) => {
    const now = clock();
    const before = await ownCreator(tx, session);
    const { wallet, claimedAt, slug: current } = before;
    // The answer to the first may have been lost.
    if (claimedAt && hasAll(before, { ...profile, slug, splits })) return before;
    if (slug !== current && (await slugIsTaken({ db: tx, clock, settings }, slug, session))) {
      throw slugTaken(slug);
    }
    if (claimedAt) {
      throw new ApiError(409, "ALREADY_CLAIMED", `You have claimed the name "${current}" already.`);
    }
    if (onChain ? onChain.owner !== wallet : (await loadClaimants(tx, [jarId])).has(jarId)) {
      throw new ApiError(409, "JARID_TAKEN", `The jar "${jarId}" belongs to another wallet.`);
    }

    const claimed = { ...profile, slug, jarId, splits: JSON.stringify(splits), claimedAt: now };
    const creator = await updateCreator(tx, session, claimed, now);
    if (onChain) await noteReading(tx, jarId, onChain);
    await adoptTips(tx, await loadClaimants(tx, [jarId]));
    return creator;
  });
}

function hasAll(creator: Creator, fields: Partial<Creator>): boolean {
  return isDeepStrictEqual(creator, { ...creator, ...fields });
}
