import { z } from "zod";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import type { LoggedAttempt, TracedAttempt } from "../journal/attempts.ts";
import { STATUSES, statusOf } from "../journal/status.ts";
import { PAUSE_REASONS } from "../schema.ts";
import type { Endpoint } from "./endpoints.ts";
import type { Shortfall, UndeliveredEvent } from "./undelivered.ts";

export const endpointShape = z.object({
  id: z.string(),
  url: z.string(),
  enabled: z.boolean(),
  disabledReason: z
    .enum(PAUSE_REASONS)
    .nullable()
    .describe(
      "You paused it, the receiver said that it is gone, or it did nothing but fail for days.",
    ),
  failingSince: timestamp.nullable().describe("Since when every attempt has failed."),
  pendingCount: z.int().describe("Events that are on their way, or wait for a retry or a resume."),
  failedCount: z.int().describe("Events that were given up. They can be resent."),
  events: z.array(z.string()),
  mutedEvents: z.array(z.string()).describe("Those of `events` that your preferences switch off."),
  createdAt: timestamp,
  updatedAt: timestamp,
});

export function showEndpoint(
  endpoint: Endpoint & Shortfall,
  vault: Vault,
): z.infer<typeof endpointShape> {
  return {
    id: endpoint.publicId,
    // Still listed when its key is lost, so that the owner can delete it.
    url: vault.open(endpoint.address) ?? "",
    enabled: endpoint.pausedBy === null,
    disabledReason: endpoint.pausedBy,
    failingSince: endpoint.failingSince,
    pendingCount: endpoint.pendingCount,
    failedCount: endpoint.failedCount,
    events: endpoint.eventTypes,
    mutedEvents: endpoint.mutedEvents,
    createdAt: endpoint.createdAt,
    updatedAt: endpoint.updatedAt,
  };
}

export const attemptShape = z.object({
  id: z.string(),
  attempt: z.number().describe("Counts the attempts at one event, from 1."),
  success: z.boolean(),
  statusCode: z.number().nullable(),
  response: z.string().nullable(),
  durationMs: z.number(),
  attemptedAt: timestamp,
});

export function showAttempt(attempt: LoggedAttempt): z.infer<typeof attemptShape> {
  const { id, number, success, statusCode, response, durationMs, attemptedAt } = attempt;
  return {
    id: String(id),
    attempt: number,
    success,
    statusCode,
    response,
    durationMs,
    attemptedAt,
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
  const { eventId, eventType, state } = attempt;
  return {
    ...showAttempt(attempt),
    eventId,
    eventType,
    state: state && statusOf(state),
    ...showWait(attempt),
  };
}

export const undeliveredShape = deliveryShape.pick({ reason: true, nextRetryAt: true }).extend({
  eventId: z.string(),
  eventType: z.string(),
  createdAt: timestamp,
  state: z.enum(STATUSES),
  attempts: z.int(),
  lastError: z.string().nullable(),
});

export function showUndelivered(event: UndeliveredEvent): z.infer<typeof undeliveredShape> {
  const { eventId, eventType, createdAt, state, attempts, lastError } = event;
  return {
    eventId,
    eventType,
    createdAt,
    state: statusOf(state),
    attempts,
    lastError,
    ...showWait(event),
  };
}

function showWait({ state, reason, dueAt }: Pick<TracedAttempt, "state" | "reason" | "dueAt">): {
  reason: string | null;
  nextRetryAt: Date | null;
} {
  return {
    reason: state === "ready" ? null : reason,
    // A paused delivery is due when it expires, which is no retry.
    nextRetryAt: state === "waiting" && reason !== "paused" ? dueAt : null,
  };
}

export const resentShape = z.object({ resent: z.number().describe("How many were queued.") });
