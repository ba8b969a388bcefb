import { Counter, type Registry } from "prom-client";
import type { Consumer } from "../chain/consumer.ts";
import { publish, type NewEvent } from "../delivery/events.ts";
import { ChainReads } from "../payments/chain-reads.ts";
import type { Amendments } from "../payments/jars/timeline.ts";
import {
  fromEntry,
  type Payment,
  type PaymentsEntry,
  type PaymentsEvent,
} from "../payments/payment.ts";
import { estimate } from "../payments/shares.ts";
import { PAYMENTS, TIP_SPLITTER, type TipSplitter } from "../payments/tip-splitter.ts";
import type { Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { announcement } from "./announcement.ts";
import {
  adoptTips,
  correctOwners,
  redivideTips,
  renameUnclaimed,
  tipsDividedBySplits,
  type Redivision,
} from "./books/amend.ts";
import { lockBooks } from "./books/lock.ts";
import { matchPastTips, retireBooks } from "./books/past.ts";
import { recordTips, unstored } from "./books/record.ts";
import { claimantOf, loadClaimants, renameClaimed } from "./creators/claimants.ts";
import { recognizeImported } from "./import/recognize.ts";

/** All that the chain has to say. Who has claimed what is left for the page's transaction. */
export interface TipsPage {
  payments: Payment[];
  amendments?: Amendments & { redivisions: Redivision[] };
}

/** Books each payment, and announces those that are tips. */
export function tipsConsumer(
  { db, clock, metrics }: { db: Db; clock: Clock; metrics: Registry },
  { reader, token }: TipSplitter,
): Consumer<PaymentsEvent, TipsPage, PaymentsEntry> {
  const chain = new ChainReads(reader, token);
  const indexed = new Counter({
    name: "novatip_tips_indexed_total",
    help: "Tips stored for the first time.",
    registers: [metrics],
  });

  async function withRedivisions(
    amendments: Amendments,
    signal: AbortSignal,
  ): Promise<TipsPage["amendments"]> {
    const tips = await tipsDividedBySplits(db, amendments.misdivided);
    const divisions = await chain.divisions(tips, signal);
    const redivisions = tips.flatMap(({ id: eventId }) => {
      const division = divisions.get(eventId);
      return division ? { eventId, division } : [];
    });
    return { ...amendments, redivisions };
  }

  return {
    name: "tips",
    source: TIP_SPLITTER,
    after: PAYMENTS,
    decode: (entry) =>
      entry.kind === "payment" || "amendments" in entry ? fromEntry(entry) : undefined,

    async prepare(events, signal) {
      const payments = events.filter((event) => event.kind === "payment");
      await chain.divide(
        await unstored(
          db,
          payments.filter(({ division }) => !division),
        ),
        signal,
      );
      const [earlier] = events.flatMap(
        (event) => ("amendments" in event && event.amendments) || [],
      );
      const amendments = earlier && (await withRedivisions(earlier, signal));
      chain.forget();
      return { payments, amendments };
    },

    async store(tx, page) {
      indexed.inc(await storePage(tx, page, clock()));
    },

    async retire(tx, previousId) {
      const count = await retireBooks(tx, previousId, clock());
      return `Tips of ${previousId} moved to the table past_tips: ${count}.`;
    },
  };
}

/** Returns how many tips were new. */
export async function storePage(
  tx: Db,
  { payments, amendments }: TipsPage,
  now: Date,
): Promise<number> {
  await lockBooks(tx);
  if (amendments) await amendEarlierPages(tx, amendments, now);
  await recognizeImported(tx, payments);

  const fresh = await unstored(tx, payments);
  const claimants = await loadClaimants(
    tx,
    fresh.map(({ currentJarId }) => currentJarId),
  );
  const past = await matchPastTips(tx, fresh);
  const announcements: NewEvent[] = [];
  const tips = fresh.map((event) => {
    const creator = claimantOf(claimants, event.currentJarId, event.to);
    const division = event.division ?? estimate(event.amount, creator);
    // A membership needs a creator to be a member of.
    const isCharge = event.reference !== undefined || (event.isMembership === true && !!creator);
    const match = past.get(event.id);
    const tip = { event, creator, division, ...match, payment: isCharge || match?.payment };
    if (creator && !isCharge && !match?.wasAnnounced)
      announcements.push(announcement(tip, creator));
    return tip;
  });
  await recordTips(tx, tips);
  await publish(tx, "tips", announcements, now);
  return tips.length;
}

async function amendEarlierPages(
  tx: Db,
  { redivisions, owners, renames }: NonNullable<TipsPage["amendments"]>,
  now: Date,
): Promise<void> {
  await redivideTips(tx, redivisions);
  await correctOwners(tx, owners);
  await renameUnclaimed(tx, renames);
  await renameClaimed(tx, renames, now);

  const jarIds = [...owners.map(({ jarId }) => jarId), ...renames.map(({ newJarId }) => newJarId)];
  if (jarIds.length > 0) await adoptTips(tx, await loadClaimants(tx, jarIds));
}
