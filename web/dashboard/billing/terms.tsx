import { money } from "../../../src/platform/words.ts";
import type { Answer } from "../../api/client.ts";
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

export function price({ amountRaw, periodSeconds }: Mandate): string {
  const period = periodSeconds === null ? "once" : every(periodSeconds);
  return `${money(amountRaw)} ${period}`;
}
