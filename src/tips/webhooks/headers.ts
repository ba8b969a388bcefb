import { legacyDigest } from "../../delivery/channels/webhook/signature.ts";
import type { DeliveryPolicy } from "../../delivery/policy.ts";

/** What a receiver written for Novatip checks. It reads one signature, so in an overlap the old secret's. */
export const novatipHeaders: DeliveryPolicy["headers"] = (
  { payload, secret = "", previousSecret },
  timestamp,
) => {
  const digest = legacyDigest(previousSecret ?? secret, payload, `${timestamp}.`);
  return {
    "user-agent": "Novatip-Webhook/1.0",
    "x-novatip-timestamp": String(timestamp),
    "x-novatip-signature": `sha256=${digest}`,
  };
};
