import { z } from "zod";
import { STATUSES, statusOf } from "../../delivery/admin/status.ts";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import type { LoggedAttempt, TracedAttempt } from "../../delivery/journal/attempts.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { webhookFormat } from "./format.ts";

export const eventTypes = z
  .array(z.enum(["tip.received", "tip.received_other_token"]))
  .min(1)
  .max(2);

export const webhookShape = z.object({
  id: z.string(),
  url: z.string(),
  enabled: z.boolean(),
  disabledReason: z
    .enum(["owner", "gone", "failing"])
    .nullable()
    .describe("You paused it, the receiver answered 410, or it did nothing but fail for days."),
  failingSince: timestamp.nullable().describe("Since when every attempt has failed."),
  format: webhookFormat,
  events: z.array(z.string()),
  createdAt: timestamp,
  updatedAt: timestamp,
});

export const webhookWithSecret = webhookShape.extend({ secret: z.string() });

export function showWebhook(endpoint: Endpoint, vault: Vault): z.infer<typeof webhookShape> {
  return {
    id: endpoint.publicId,
    // Still listed when its key is lost, so that the owner can delete it.
    url: vault.open(endpoint.address) ?? "",
    enabled: endpoint.pausedBy === null,
    disabledReason: endpoint.pausedBy,
    failingSince: endpoint.failingSince,
    format: endpoint.format ?? "json",
    events: endpoint.eventTypes,
    createdAt: endpoint.createdAt,
    updatedAt: endpoint.updatedAt,
  };
}

export const attemptShape = z.object({
  id: z.string(),
  attempt: z.number().describe("Counts the attempts at one event, from 1."),
  success: z.boolean(),
  statusCode: z.number().nullable(),
  status: z.number().nullable().describe("The same as `statusCode`."),
  response: z.string().nullable(),
  durationMs: z.number(),
  attemptedAt: timestamp,
  createdAt: timestamp.describe("The same as `attemptedAt`."),
});

export function showAttempt(attempt: LoggedAttempt): z.infer<typeof attemptShape> {
  const { id, number, success, statusCode, response, durationMs, attemptedAt } = attempt;
  return {
    id: String(id),
    attempt: number,
    success,
    statusCode,
    status: statusCode,
    response,
    durationMs,
    attemptedAt,
    createdAt: attemptedAt,
  };
}

export const deliveryShape = attemptShape.extend({
  eventId: z.string().nullable().describe("Shared by the attempts at one event. A ping has none."),
  eventType: z.string().nullable(),
  state: z
    .enum(STATUSES)
    .nullable()
    .describe("Where the event's delivery stands now. Null for a ping, and past its retention."),
  reason: z.string().nullable().describe("Why it is waiting, or why it failed."),
  nextRetryAt: timestamp.nullable(),
});

export function showDelivery(attempt: TracedAttempt): z.infer<typeof deliveryShape> {
  const { eventId, eventType, state, reason, dueAt } = attempt;
  const waiting = state === "waiting";
  return {
    ...showAttempt(attempt),
    eventId,
    eventType,
    state: state && statusOf(state),
    reason: state === "ready" ? null : reason,
    // A paused delivery is due when it expires, which is no retry.
    nextRetryAt: waiting && reason !== "paused" ? dueAt : null,
  };
}
