import { webhookChannel } from "../../src/delivery/channels/webhook/channel.ts";
import { readSettings } from "../../src/platform/config/settings.ts";
import { tipsVoice } from "../../src/tips/alerts/voice.ts";
import type { Webhook } from "./webhooks.ts";

export interface Attempt {
  eventId: string;
  attemptedAt: Date;
  durationMs: number;
  statusCode: number | null;
  response: string | null;
}

const settings = readSettings({ WEBHOOK_ALLOW_PRIVATE_HOSTS: "true" });
const channel = webhookChannel(settings, { tips: tipsVoice(settings) });

/** The product's own HTTP client, headers and two signatures. */
export async function signedPost(webhook: Webhook): Promise<Attempt> {
  const { eventId, address, secret, payload } = webhook;
  const attemptedAt = new Date();
  const { verdict, statusCode, response } = await channel.send(
    {
      product: "tips",
      eventType: "tip.received",
      recipient: "",
      format: null,
      eventId,
      address,
      secret,
      payload,
    },
    attemptedAt,
  );
  if (verdict.kind !== "delivered") throw new Error(`${eventId} failed: ${response}`);
  const durationMs = Date.now() - attemptedAt.getTime();
  return { eventId, attemptedAt, durationMs, statusCode, response };
}
