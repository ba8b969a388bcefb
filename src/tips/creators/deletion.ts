import { eraseRecipient } from "../../delivery/erase.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { withBooksLocked } from "../books/lock.ts";
import { holdSlug } from "./availability.ts";
import { ownCreator } from "./profiles.ts";

export interface DeletionContext {
  db: Db;
  clock: Clock;
  /** Removes what another product keeps of the creator. It runs under `lockBooks`. */
  eraseElsewhere?: (tx: Db, creatorId: string) => Promise<void>;
}

/**
 * Deletes the account, and with it the profile and every session. Its tips and their rollups stay
 * in a book that nobody can open again, and a claim adopts only tips that are in no book.
 */
export function deleteCreator(
  { db, clock, eraseElsewhere }: DeletionContext,
  session: { accountId: string },
): Promise<void> {
  // A page that has found this creator finishes first, so it leaves no event behind.
  return withBooksLocked(db, async (tx) => {
    const { id, slug, claimedAt } = await ownCreator(tx, session);
    if (claimedAt) await holdSlug(tx, { slug, previousOwner: null, releasedAt: clock() });
    await eraseElsewhere?.(tx, id);
    await tx.deleteFrom("accounts").where("id", "=", id).execute();
    await eraseRecipient(tx, { product: "tips", recipient: id });
  });
}
