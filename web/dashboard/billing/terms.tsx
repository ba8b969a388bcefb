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

const CAUSES: Record<string, string> = {
  insufficient_balance: "The payer's balance was too low",
  insufficient_allowance: "The payer's allowance ran out",
  no_trustline: "The payer's account cannot send this asset",
  schedule_cancelled: "Cancelled on the network",
  terms_changed: "The payer changed the terms",
  jar_changed: "Your jar was renamed, deleted or handed over",
  merchant_cancelled: "You cancelled",
  contract_replaced: "The server moved to another contract",
  collected_unseen: "All charges were already collected",
  mandate_expired: "Its end date passed",
};

export function causeOf({ status, failureCode }: Charge): string | undefined {
  if (status === "unexpected") return "Paid twice, late or by someone else. You may owe a refund";
  return failureCode === null ? undefined : CAUSES[failureCode];
}

export function price({ amountRaw, periodSeconds }: Mandate): string {
  const period = periodSeconds === null ? "once" : every(periodSeconds);
  return `${money(amountRaw)} ${period}`;
}
