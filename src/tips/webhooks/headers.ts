import { createHmac } from "node:crypto";
import type { Voice } from "../../delivery/voice.ts";

/** What a receiver written for Novatip checks. The key is the secret's text, never decoded. */
export const novatipHeaders: Voice["headers"] = ({ payload, secret = "" }, timestamp) => {
  const digest = createHmac("sha256", secret).update(`${timestamp}.${payload}`).digest("hex");
  return {
    "user-agent": "Novatip-Webhook/1.0",
    "x-novatip-timestamp": String(timestamp),
    "x-novatip-signature": `sha256=${digest}`,
  };
};
