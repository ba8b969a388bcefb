import { z } from "zod";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import {
  ENDPOINT_GAVE_UP,
  ENDPOINT_PAUSED,
  type EndpointNotice,
} from "../../delivery/endpoints/health.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import type { FeedEntry } from "./feed.ts";

const common = z.object({
  id: z.string(),
  sent: z.boolean(),
  sentAt: timestamp.nullable().describe("When the provider accepted a mail that covers it."),
  read: z.boolean(),
  readAt: timestamp.nullable(),
  createdAt: timestamp,
});

const tip = z.object({
  from: z.string(),
  amount: z.string().describe("In stroops."),
  message: z.string(),
  messageHidden: z.boolean().optional().describe("True if only you see the message."),
  heldRaw: z.string().optional().describe("Your share, if the contract held it for you."),
  ledger: z.number(),
  timestamp: z.string(),
  txHash: z.string(),
});

const statusCode = z.number().nullable();

const webhookTrouble = z.object({
  webhookId: z.string(),
  url: z.string().nullable().describe("Null once the webhook is deleted."),
  statusCode,
});

const WEBHOOK_TYPES = new Map<string, "WEBHOOK_PAUSED" | "WEBHOOK_GAVE_UP">([
  [ENDPOINT_PAUSED, "WEBHOOK_PAUSED"],
  [ENDPOINT_GAVE_UP, "WEBHOOK_GAVE_UP"],
]);

export const notificationShape = z.discriminatedUnion("type", [
  common.extend({ type: z.literal("TIP_RECEIVED"), payload: tip }),
  common.extend({
    type: z.enum(["WEBHOOK_FAILED", "WEBHOOK_PAUSED", "WEBHOOK_GAVE_UP"]),
    payload: webhookTrouble,
  }),
  common.extend({
    type: z.enum(["EMAIL_FAILED", "SMS_FAILED"]),
    payload: z.object({ statusCode }),
  }),
]);

/** An event holds no address, so a webhook's URL is looked up in `endpoints`. */
export function showNotification(
  entry: FeedEntry,
  endpoints: Endpoint[],
  vault: Vault,
): z.infer<typeof notificationShape> {
  const { seq, sentAt, readAt, createdAt } = entry;
  const state = { id: String(seq), sent: !!sentAt, sentAt, read: !!readAt, readAt, createdAt };
  if (entry.type === "tip.received") {
    const body = JSON.parse(entry.payload) as z.infer<typeof tip> & { amountRaw: string };
    const message = entry.hiddenMessage ?? body.message;
    return {
      ...state,
      type: "TIP_RECEIVED",
      payload: { ...body, amount: body.amountRaw, message },
    };
  }

  const {
    endpointId: webhookId,
    channel,
    statusCode,
  } = JSON.parse(entry.payload) as EndpointNotice;
  if (channel !== "webhook") {
    const type = channel === "sms" ? "SMS_FAILED" : "EMAIL_FAILED";
    return { ...state, type, payload: { statusCode } };
  }
  const endpoint = endpoints.find(({ publicId }) => publicId === webhookId);
  return {
    ...state,
    type: WEBHOOK_TYPES.get(entry.type) ?? "WEBHOOK_FAILED",
    payload: { webhookId, url: (endpoint && vault.open(endpoint.address)) ?? null, statusCode },
  };
}
