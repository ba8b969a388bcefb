import { createHmac } from "node:crypto";
import type { Voice } from "../../delivery/voice.ts";
import type { InvoicePayload } from "../triggers/payload.ts";

/** What a receiver written for ILN reads. The key is the secret's text, never decoded. */
export const ilnHeaders: Voice["headers"] = ({ eventType, recipient, payload, secret }) => {
  const { eventId } = JSON.parse(payload) as InvoicePayload;
  return {
    "x-iln-trigger": eventType,
    "x-iln-recipient": recipient,
    ...(eventId && { "x-iln-event-id": eventId }),
    ...(secret && {
      "x-iln-signature": `sha256=${createHmac("sha256", secret).update(payload).digest("hex")}`,
    }),
  };
};
