import { legacyDigest, secretsOf } from "../delivery/channels/webhook/signature.ts";
import type { Voice } from "../delivery/voice.ts";

/** Billing speaks to servers alone, so it has no wordings. */
export const billingVoice: Voice = {
  headers(message, timestamp) {
    const signatures = secretsOf(message).map(
      (secret) => `v1=${legacyDigest(secret, message.payload, `${timestamp}.`)}`,
    );
    return {
      "user-agent": "Ledgerbell-Webhook/1.0",
      "jorvi-signature": [`t=${timestamp}`, ...signatures].join(","),
    };
  },
  wordings: {},
  keptDays: 30,
};
