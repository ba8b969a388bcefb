import { count, shortAddress } from "../../src/platform/words.ts";
import type { Answer } from "../api/client.ts";
import type { paths } from "../api/schema.d.ts";

export type Delivery = Answer<"/api/admin/deliveries">["deliveries"][number];

export type Filters = Pick<
  paths["/api/admin/deliveries"]["get"]["parameters"]["query"],
  "reason" | "channel" | "product" | "search"
>;

/** Why a delivery failed, and what has to happen before a requeue can succeed. */
export const REASONS: Record<string, { label: string; remedy: string }> = {
  max_attempts_exhausted: { label: "Every attempt failed", remedy: "The receiver has to be back." },
  permanent_error: { label: "The provider refused it", remedy: "Read the last error." },
  invalid_recipient: { label: "Bad destination", remedy: "Its owner has to fix it." },
  unreadable: { label: "Cannot be decrypted", remedy: "Restore the encryption key." },
  expired: { label: "Paused for too long", remedy: "Its owner has to resume the webhook." },
  no_adapter: { label: "No provider", remedy: "Configure one for the channel." },
  skipped: { label: "Destination off", remedy: "Its owner has to switch it on." },
};

/** What a pending delivery waits for. */
export const WAITS: Record<string, string> = {
  retry: "Another attempt",
  paused: "Its webhook to be resumed",
  rate_limited: "A rate limit",
  earlier_event: "An earlier event, as its endpoint is ordered",
  quiet_hours: "The end of quiet hours",
  provider: "A fix at the provider",
  digest: "Its digest",
};

export const PRODUCTS: Record<string, string> = {
  tips: "Tips",
  billing: "Billing",
  invoices: "Invoices",
};

export function recipientOf({ recipient, recipientName }: Delivery): string {
  return (
    recipientName ??
    (/^[GCM][A-Z2-7]{55,}$/.test(recipient) ? shortAddress(recipient) : "A deleted account")
  );
}

export function deliveries(number: number): string {
  return count(number, "delivery", "deliveries");
}
