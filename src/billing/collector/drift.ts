import { ledgerOf } from "../../chain/chain-event.ts";
import type { ChainContext } from "../context.ts";
import type { EndReason } from "../mandates/life-cycle.ts";
import type { Schedule } from "../schedules/schedule.ts";

/** What the chain shows and our copy of a schedule does not. */
export type ScheduleDrift = { ended: EndReason } | { nextDueLedger: number };

/** The follower may be behind, and the contract would pay a missed period or a new owner. */
export async function compareWithChain(
  { rpc, recurring, reader }: ChainContext,
  { id, eventId, jarId, jarOwner, amount, message, nextDueLedger }: Schedule,
  signal: AbortSignal,
): Promise<ScheduleDrift | undefined> {
  // The follower that read this event may run in another process.
  rpc.requireLedger(ledgerOf(eventId));
  const [today, jar] = await Promise.all([
    recurring.getSchedule(id, signal),
    reader.getJar(jarId, signal),
  ]);
  if (!today) return { ended: "schedule_cancelled" };
  if (jar?.owner !== jarOwner) return { ended: "jar_changed" };
  if (today.amount !== amount || today.message !== message) return { ended: "terms_changed" };
  return today.nextDueLedger === nextDueLedger ? undefined : today;
}
