import { DAY, MINUTE, SECOND } from "../../platform/clock.ts";
import type { Outcome, Verdict } from "../channel.ts";
import { cut, oneLine } from "../messages/plain-text.ts";

const LONGEST_REPORT = 500;

export const DELIVERED: Verdict = { kind: "delivered" };
export const RETRY: Verdict = { kind: "retry" };
export const PERMANENT: Verdict = { kind: "failed", reason: "permanent_error" };
export const BAD_RECIPIENT: Verdict = { kind: "failed", reason: "invalid_recipient" };

/** How a provider's refusal is sorted: a verdict, or what the operator has to do about it. */
export type Sorted = Verdict | { fix: string; thisOneOnly?: true };

/** `report` is stored and shown, so it must already be free of contact details. */
export function refusal(sorted: Sorted, statusCode: number | null, report: string): Outcome {
  const response = cut(oneLine(report), LONGEST_REPORT);
  if (!("fix" in sorted)) return { verdict: sorted, statusCode, response };
  // The fix may be made at the provider, with no restart here, so it is soon worth asking again.
  const verdict: Verdict = { kind: sorted.thisOneOnly ? "set-aside" : "blocked", afterMs: MINUTE };
  return { verdict, statusCode, response: `${sorted.fix} ${response}` };
}

export function unanswered(provider: string, timeoutMs: number): Outcome {
  return refusal(RETRY, null, `${provider} did not answer within ${timeoutMs} ms.`);
}

/** A header that counts seconds, in milliseconds. */
export function waitIn(header: unknown): number | undefined {
  const seconds = Number(header);
  return seconds > 0 ? Math.min(Math.ceil(seconds * SECOND), DAY) : undefined;
}
