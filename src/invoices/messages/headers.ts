import { legacyDigest } from "../../delivery/channels/webhook/signature.ts";
import type { Voice } from "../../delivery/voice.ts";
import type { InvoicePayload } from "../triggers/payload.ts";

/** What a receiver written for ILN reads. */
export const ilnHeaders: Voice["headers"] = ({ eventType, recipient, payload, secret }) => {
  const { eventId } = JSON.parse(payload) as InvoicePayload;
  return {
    "x-iln-trigger": eventType,
    "x-iln-recipient": recipient,
    ...(eventId && { "x-iln-event-id": eventId }),
    ...(secret && { "x-iln-signature": `sha256=${legacyDigest(secret, payload)}` }),
  };
};
