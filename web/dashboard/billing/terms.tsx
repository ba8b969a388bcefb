import type { Answer } from "../../api/client.ts";
import { money } from "../../money/amount.ts";
import { every } from "../../money/period.ts";
import { Badge, type Tone } from "../../ui/states.tsx";

export type Mandate = Answer<"/v1/mandates/{id}">;
export type Charge = Answer<"/v1/charges">["data"][number];

export const STATUSES: Record<Mandate["status"] | Charge["status"], [string, Tone]> = {
  pending: ["Awaiting payer", "warning"],
  active: ["Active", "good"],
  completed: ["Completed", "good"],
  revoked: ["Cancelled", "neutral"],
  expired: ["Expired", "neutral"],
  scheduled: ["Scheduled", "neutral"],
  succeeded: ["Paid", "good"],
  failed: ["Retrying", "warning"],
  abandoned: ["Failed", "bad"],
  skipped: ["Skipped", "neutral"],
  unexpected: ["Unexpected", "bad"],
};

export function Status({ of }: { of: Mandate | Charge }) {
  const [name, tone] = STATUSES[of.status];
  return <Badge tone={tone}>{name}</Badge>;
}

/** The contract counts ledgers, and a mandate does not say how fast they close. */
const SECONDS_A_LEDGER = 5;

export function price({ amountRaw, periodLedgers }: Mandate): string {
  const period = periodLedgers === null ? "once" : every(periodLedgers * SECONDS_A_LEDGER);
  return `${money(amountRaw)} ${period}`;
}
