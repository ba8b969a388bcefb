import type { BookedTip } from "../../tips/indexing/rider.ts";
import type { MandateRecord } from "../mandates/mandate.ts";

type Terms = Pick<MandateRecord, "jarId" | "jarOwner" | "amount" | "isMembership">;

/** Whether a tip pays what a mandate asks. A merchant ships on this answer. */
export function pays(tip: BookedTip, { jarId, jarOwner, amount, isMembership }: Terms): boolean {
  const { event, division } = tip;
  if (event.jarId !== jarId || tip.jarOwner !== jarOwner) return false;
  if (tip.otherToken !== undefined || event.from === jarOwner) return false;
  // A payer who is one of the jar's recipients keeps that share.
  const parted = division.shares
    .filter(({ to }) => to !== event.from)
    .reduce((sum, { moved }) => sum + moved, event.fee);
  return parted >= (isMembership ? 1n : amount);
}
