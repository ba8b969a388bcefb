import { count } from "../../src/platform/words.ts";
import type { paths } from "../api/schema.d.ts";

export type Filters = Pick<
  paths["/api/admin/deliveries"]["get"]["parameters"]["query"],
  "reason" | "channel" | "product"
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

export function deliveries(number: number): string {
  return count(number, "delivery", "deliveries");
}
