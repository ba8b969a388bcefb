import { legacyDigest } from "../../delivery/channels/webhook/signature.ts";
import type { DeliveryPolicy } from "../../delivery/policy.ts";
import type { InvoicePayload } from "../triggers/payload.ts";

/** What a receiver written for ILN reads. */
export const ilnHeaders: DeliveryPolicy["headers"] = (message) => {
  const { eventType, recipient, payload } = message;
  // The header has room for one signature, so the old secret keeps it while a rotation overlaps.
  const secret = message.previousSecret ?? message.secret;
  const { eventId } = JSON.parse(payload) as InvoicePayload;
  return {
    "x-iln-trigger": eventType,
    "x-iln-recipient": recipient,
    ...(eventId && { "x-iln-event-id": eventId }),
    ...(secret && { "x-iln-signature": `sha256=${legacyDigest(secret, payload)}` }),
  };
};
