import { publish } from "../../delivery/events.ts";
import type { Db } from "../../platform/database/database.ts";
import { adoptTips, correctOwners, redivideTips, renameUnclaimed } from "../books/amend.ts";
import { lockBooks } from "../books/lock.ts";
import { matchPastTips } from "../books/past.ts";
import { recordTips } from "../books/record.ts";
import { estimate } from "../books/shares.ts";
import { claimantOf, loadClaimants, renameClaimed } from "../creators/claimants.ts";
import { saveJars } from "../jars/mirror.ts";
import { announcement } from "./announcement.ts";
import type { Page } from "./prepare-page.ts";

/** Answers how many tips were new. */
export async function storePage(tx: Db, page: Page, now: Date): Promise<number> {
  await lockBooks(tx);
  await saveJars(tx, page.jars);
  await amendEarlierPages(tx, page, now);

  const jarIds = page.tips.map(({ currentJarId }) => currentJarId);
  const claimants = await loadClaimants(tx, jarIds);
  const past = await matchPastTips(tx, page.tips);
  const stored = await recordTips(
    tx,
    page.tips.map(({ event, ledgerAt, jarOwner, currentJarId, otherToken, division }) => {
      const creator = claimantOf(claimants, currentJarId, jarOwner);
      division ??= estimate(event.amount, creator);
      const match = past.get(event.id);
      return { event, ledgerAt, jarOwner, currentJarId, otherToken, creator, division, ...match };
    }),
  );

  const events = stored.flatMap((tip) =>
    tip.creator && !tip.wasAnnounced ? announcement(tip, tip.creator.id) : [],
  );
  await publish(tx, "tips", events, now);
  return stored.length;
}

async function amendEarlierPages(tx: Db, page: Page, now: Date): Promise<void> {
  const { redivisions, ownerCorrections, renames } = page;
  await redivideTips(tx, redivisions);
  await correctOwners(tx, ownerCorrections);
  await renameUnclaimed(tx, renames);
  await renameClaimed(tx, renames, now);

  const jarIds = [
    ...ownerCorrections.map(({ jarId }) => jarId),
    ...renames.map(({ newJarId }) => newJarId),
  ];
  if (jarIds.length > 0) await adoptTips(tx, await loadClaimants(tx, jarIds));
}
