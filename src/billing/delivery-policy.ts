import { legacyDigest, secretsOf } from "../delivery/channels/webhook/signature.ts";
import type { DeliveryPolicy } from "../delivery/policy.ts";

/** Billing speaks to servers alone, so it has no templates. */
export const billingDeliveryPolicy: DeliveryPolicy = {
  headers(message, timestamp) {
    const signatures = secretsOf(message).map(
      (secret) => `v1=${legacyDigest(secret, message.payload, `${timestamp}.`)}`,
    );
    return {
      "user-agent": "Ledgerbell-Webhook/1.0",
      "jorvi-signature": [`t=${timestamp}`, ...signatures].join(","),
    };
  },
  templates: {},
  keptDays: 30,
};
