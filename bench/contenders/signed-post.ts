import { Agent, request } from "undici";
import { legacyDigest, standardSignature } from "../../src/delivery/channels/webhook/signature.ts";
import type { Webhook } from "./webhooks.ts";

export interface Attempt {
  eventId: string;
  attemptedAt: Date;
  durationMs: number;
  statusCode: number;
  response: string;
}

const dispatcher = new Agent();

/** The headers and two signatures that a tip's webhook has, sent through undici's `Agent`. */
export async function signedPost({ eventId, address, secret, payload }: Webhook): Promise<Attempt> {
  const attemptedAt = new Date();
  const timestamp = Math.floor(attemptedAt.getTime() / 1000);
  const headers = {
    "user-agent": "Novatip-Webhook/1.0",
    "x-novatip-timestamp": String(timestamp),
    "x-novatip-signature": `sha256=${legacyDigest(secret, payload, `${timestamp}.`)}`,
    "content-type": "application/json",
    "webhook-id": eventId,
    "webhook-timestamp": String(timestamp),
    "webhook-signature": standardSignature(secret, eventId, timestamp, payload),
  };
  const options = { dispatcher, method: "POST", headers, body: payload };
  const { statusCode, body } = await request(address, options);
  const response = await body.text();
  if (statusCode !== 200) throw new Error(`${eventId} failed with ${statusCode}.`);
  const durationMs = Date.now() - attemptedAt.getTime();
  return { eventId, attemptedAt, durationMs, statusCode, response };
}
