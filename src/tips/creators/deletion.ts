import type { AccountData } from "../../accounts/profiles.ts";
import { eraseHistory, eraseRecipient } from "../../delivery/erase.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { withBooksLocked } from "../books/lock.ts";
import { holdSlug } from "./availability.ts";
import { ownCreator } from "./profiles.ts";

export interface DeletionContext {
  db: Db;
  clock: Clock;
  otherProducts: AccountData[];
}

/**
 * Deletes the account, and with it the profile and every session. Its tips and their rollups stay
 * in a book that nobody can open again, and a claim adopts only tips that are in no book.
 */
export async function deleteCreator(
  { db, clock, otherProducts }: DeletionContext,
  session: { accountId: string },
): Promise<void> {
  const products = ["tips", ...otherProducts.map(({ product }) => product)];
  const recipients = products.map((product) => ({ product, recipient: session.accountId }));
  for (const recipient of recipients) await eraseHistory(db, recipient);

  // A page that has found this creator finishes first, so it leaves no event behind.
  await withBooksLocked(db, async (tx) => {
    const { id, slug, claimedAt } = await ownCreator(tx, session);
    if (claimedAt) await holdSlug(tx, { slug, previousOwner: null, releasedAt: clock() });
    for (const product of otherProducts) await product.beforeDeletion(tx, id);
    await tx.deleteFrom("accounts").where("id", "=", id).execute();
    for (const recipient of recipients) await eraseRecipient(tx, recipient);
  });
}
