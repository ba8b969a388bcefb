import { publish, type NewEvent } from "../../delivery/events.ts";
import type { Db } from "../../platform/database/database.ts";
import { adoptTips, correctOwners, redivideTips, renameUnclaimed } from "../books/amend.ts";
import { lockBooks } from "../books/lock.ts";
import { matchPastTips } from "../books/past.ts";
import { recordTips, unstored } from "../books/record.ts";
import { estimate } from "../../payments/shares.ts";
import { claimantOf, loadClaimants, renameClaimed } from "../creators/claimants.ts";
import { recognizeImported } from "../import/recognize.ts";
import { saveJars } from "../../payments/jars/mirror.ts";
import { announcement } from "./announcement.ts";
import type { Page } from "./prepare-page.ts";
import type { BookedTip } from "./rider.ts";

/** Answers how many tips were new. */
export async function storePage(tx: Db, page: Page, now: Date): Promise<number> {
  await lockBooks(tx);
  await saveJars(tx, page.jars);
  await amendEarlierPages(tx, page, now);
  await recognizeImported(tx, page.tips);

  const jarIds = page.tips.map(({ currentJarId }) => currentJarId);
  const claimants = await loadClaimants(tx, jarIds);
  const past = await matchPastTips(tx, page.tips);
  const tips = page.tips.map(({ event, ledgerAt, jarOwner, currentJarId, asset, division }) => {
    const creator = claimantOf(claimants, currentJarId, jarOwner);
    division ??= estimate(event.amount, creator);
    const match = past.get(event.id);
    return { event, ledgerAt, jarOwner, currentJarId, asset, creator, division, ...match };
  });
  const fresh = await unstored(tx, tips);
  const unheard: BookedTip[] = fresh.filter(({ wasAnnounced }) => !wasAnnounced);
  const settlement = await page.settle?.(tx, unheard, now);
  for (const tip of settlement?.payments ?? []) tip.payment = true;

  await recordTips(tx, fresh);
  await publish(tx, "tips", announcements(unheard), now);
  if (settlement) await publish(tx, settlement.product, settlement.events, now);
  return fresh.length;
}

function announcements(tips: BookedTip[]): NewEvent[] {
  return tips.flatMap((tip) => (tip.creator && !tip.payment ? announcement(tip, tip.creator) : []));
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
