import { DAY, HOUR, later } from "../../platform/clock.ts";
import type { Verdict } from "../channel.ts";
import type { Attempt } from "../sender.ts";
import type { FailureReason, WaitReason } from "../schema.ts";
import type { Claim } from "./claim.ts";

/** What becomes of a claimed delivery. */
export type Step = (
  | { state: "delivered"; reason?: undefined; dueAt?: undefined }
  | { state: "waiting"; reason: WaitReason; dueAt: Date }
  | { state: "ready" | "held"; reason?: undefined; dueAt: Date }
  | { state: "failed"; reason: FailureReason; dueAt?: undefined }
) & {
  /** When the preferences that call for this step were stored. */
  preferredAt?: Date;
};

export interface Result {
  claim: Claim;
  step: Step;
  attempt?: Attempt;
  /** How many events its row in the attempt log stands for. A batch's first member logs for all. */
  logsEvents?: number;
}

const DELIVERED: Step = { state: "delivered" };
const KEPT_WHILE_PAUSED = 7 * DAY;
const LONGEST_REQUESTED_WAIT = HOUR;
/** Spreads the retries of deliveries that failed together. */
const JITTER = 0.1;

/** The step for a delivery that must not be attempted now. It costs no attempt. */
export function stepInsteadOfAttempt(claim: Claim, now: Date): Step | undefined {
  if (claim.destination === null) return { state: "failed", reason: "skipped" };
  if (claim.queuedAt !== null) {
    const expiry = later(claim.queuedAt, KEPT_WHILE_PAUSED);
    return expiry <= now
      ? { state: "failed", reason: "expired" }
      : { state: "waiting", reason: "paused", dueAt: expiry };
  }
  if (claim.notBefore !== null && claim.notBefore > now) {
    return { state: "waiting", reason: "rate_limited", dueAt: claim.notBefore };
  }
  return undefined;
}

/** Ends the lease, so that any worker may claim the delivery afresh. */
export function handBack(now: Date): Step {
  return { state: "ready", dueAt: now };
}

export function stepAfterAttempt(
  claim: Claim,
  verdict: Verdict,
  retrySchedule: readonly number[],
  now: Date,
): Step {
  if (verdict.kind === "delivered") return DELIVERED;
  if (verdict.kind === "failed") return { state: "failed", reason: verdict.reason };

  const scheduled = retrySchedule[claim.attempts];
  if (scheduled === undefined) return { state: "failed", reason: "max_attempts_exhausted" };
  const wait = Math.max(scheduled * (1 + JITTER * Math.random()), requestedWait(verdict));
  return { state: "waiting", reason: "retry", dueAt: later(now, wait) };
}

/** How long the destination asked us to wait, within bounds. */
export function requestedWait(verdict: Verdict): number {
  return "afterMs" in verdict ? Math.min(verdict.afterMs ?? 0, LONGEST_REQUESTED_WAIT) : 0;
}
