import type { Settings } from "../../platform/config/settings.ts";
import type { BookedTip } from "../../tips/indexing/rider.ts";
import { referenceIn, type MandateRecord } from "../mandates/mandate.ts";
import { shortestPeriod, type Schedule } from "../schedules/schedule.ts";

type Terms = Pick<MandateRecord, "jarId" | "jarOwner" | "amount" | "isMembership">;

/** Whether a tip pays what a mandate asks. A merchant ships on this answer. */
export function pays(tip: BookedTip, { jarId, jarOwner, amount, isMembership }: Terms): boolean {
  const { event, division } = tip;
  if (event.jarId !== jarId || tip.jarOwner !== jarOwner) return false;
  if (tip.asset !== "USDC" || event.from === jarOwner) return false;
  // A payer who is one of the jar's recipients keeps that share.
  const parted = division.shares
    .filter(({ to }) => to !== event.from)
    .reduce((sum, { moved }) => sum + moved, event.fee);
  return parted >= (isMembership ? 1n : amount);
}

export function hasTermsOf(schedule: Schedule, mandate: MandateRecord): boolean {
  return (
    referenceIn(schedule.message) === mandate.reference &&
    schedule.jarId === mandate.jarId &&
    schedule.jarOwner === mandate.jarOwner &&
    schedule.amount === mandate.amount &&
    schedule.periodLedgers === mandate.periodLedgers
  );
}

/** Whether we pay the fees to collect a schedule. Anyone can make one, of any size. */
export function shouldCollect(
  { cancelled, mayJoin, amount, periodLedgers, periodSeconds }: Schedule,
  mandate: MandateRecord | undefined,
  settings: Settings,
): boolean {
  if (cancelled || !(mandate ? mandate.status === "active" : mayJoin)) return false;
  // The API has held its own mandates to the minimums of their day.
  if (mandate?.isMembership === false) return true;
  const shortest = shortestPeriod(settings, periodSeconds / periodLedgers);
  return amount >= settings.COLLECT_MIN_AMOUNT && periodLedgers >= shortest;
}
