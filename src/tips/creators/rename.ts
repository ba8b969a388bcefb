import type { Session } from "../../accounts/sessions.ts";
import { DAY, later } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { duration } from "../../platform/words.ts";
import { withBooksLocked } from "../books/lock.ts";
import {
  holdSlug,
  slugIsAvailable,
  slugTaken,
  trimHolds,
  type SlugContext,
} from "./availability.ts";
import { ownCreator, updateCreator, type Creator } from "./profiles.ts";
import { assertClaimable } from "./slugs.ts";

export type RenameContext = SlugContext & {
  settings: Pick<Settings, "CREATOR_SLUG_RENAME_COOLDOWN_DAYS">;
};

/** Moves the creator's page. The jar keeps its id, since only its owner can rename it, on chain. */
export function renameSlug(
  { db, clock, settings }: RenameContext,
  session: Session,
  slug: string,
): Promise<Creator> {
  return withBooksLocked(db, async (tx) => {
    const now = clock();
    const creator = await ownCreator(tx, session);
    if (!creator.claimedAt) {
      throw new ApiError(409, "NOT_CLAIMED", "You have no name to change yet. Claim one instead.");
    }
    if (slug === creator.slug) return creator;

    assertClaimable(slug);
    assertCooledDown(creator, settings.CREATOR_SLUG_RENAME_COOLDOWN_DAYS, now);
    if (!(await slugIsAvailable({ db: tx, clock, settings }, slug, session))) throw slugTaken(slug);

    await holdSlug(tx, { slug: creator.slug, previousOwner: creator.id, releasedAt: now });
    await trimHolds(tx, { id: creator.id, slug });
    return updateCreator(tx, session, { slug, renamedAt: now }, now);
  });
}

function assertCooledDown({ renamedAt }: Creator, days: number, now: Date): void {
  if (!renamedAt || days === 0) return;
  const ends = later(renamedAt, days * DAY);
  if (now < ends) {
    throw new ApiError(
      429,
      "RENAME_COOLDOWN",
      `You can change your name again in ${duration(ends.getTime() - now.getTime())}.`,
    );
  }
}
