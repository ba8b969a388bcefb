import assert from "node:assert";
import { z } from "zod";
import {
  webhookHeaders,
  webhookSecret,
  webhookUrl,
} from "../../delivery/channels/webhook/fields.ts";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { withShortfalls, type UndeliveredEvent } from "../../delivery/endpoints/undelivered.ts";
import type { LoggedAttempt, TracedAttempt } from "../../delivery/journal/attempts.ts";
import { STATUSES, statusOf } from "../../delivery/journal/status.ts";
import { PAUSE_REASONS } from "../../delivery/schema.ts";
import { DAY, SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { storableText, timestamp } from "../../platform/http/fields.ts";
import type { Engine } from "../engine.ts";

const LARGEST_BATCH = 1000;

export const endpointParams = z.object({ id: storableText });

export const attemptParams = endpointParams.extend({ deliveryId: storableText });

/** The headers of a request that makes a secret. */
export const repeatableHeaders = z.looseObject({
  "idempotency-key": storableText
    .min(1)
    .max(255)
    .optional()
    .describe("A request with the same key and body changes nothing, and shows the same secret."),
});

export const secretField = webhookSecret.optional().describe("Generated if left out.");

const format = z.enum(["json", "discord", "slack"]);
const ordered = z.boolean().describe("One request at a time, in order. A failure holds the rest.");
const batchSize = z
  .int()
  .min(1)
  .max(LARGEST_BATCH)
  .nullable()
  .describe('Up to this many events go in one body, `{"events": […]}`. Null sends each alone.');

const options = z
  .object({
    format: format.describe("By default it is recognised from the URL."),
    headers: webhookHeaders.describe("Sent with each request, and never shown. Replaces all."),
    ordered,
    batchSize,
  })
  .partial();

/** What can be set on an endpoint, but for its events. */
export function endpointFields(
  settings: Settings,
): z.ZodObject<typeof options.shape & { url: z.ZodType<string, string> }> {
  return z.object({ url: webhookUrl(settings.WEBHOOK_ALLOW_PRIVATE_HOSTS), ...options.shape });
}

export type EndpointInput = z.infer<typeof options> & { url?: string; events?: string[] };

export const rotation = z
  .object({
    secret: secretField,
    overlapSeconds: z
      .int()
      .min(0)
      .max(DAY / SECOND)
      .optional()
      .describe("How long the old secret signs too. By default 0."),
  })
  .nullish();

export type Rotation = z.infer<typeof rotation>;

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
  eventCount: z.int().describe("More than 1 for a batch, which is listed under its first event."),
  state: z
    .enum(STATUSES)
    .nullable()
    .describe("Where the event's delivery stands now. Null for a ping, and past its retention."),
  reason: z.string().nullable().describe("Why it is waiting, or why it failed."),
  nextRetryAt: timestamp.nullable(),
});

export const deliveryWithBody = deliveryShape.extend({
  requestBody: z
    .string()
    .nullable()
    .describe(
      "The event's JSON, which the `json` format sends byte for byte. Of a batch, the first event's.",
    ),
});

export function showDelivery(attempt: TracedAttempt): z.infer<typeof deliveryShape> {
  const { eventId, eventType, state } = attempt;
  return {
    ...showAttempt(attempt),
    eventId,
    eventType,
    eventCount: attempt.batchSize ?? 1,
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
  format,
  headerNames: z.array(z.string()).describe("Of its own headers, in lower case."),
  ordered,
  heldBy: undeliveredShape
    .nullable()
    .describe("The event whose retry an ordered endpoint waits for."),
  batchSize,
  fallback: z.boolean().describe("An invoice subscription that is used only when the others fail."),
  previousSecretExpiresAt: timestamp
    .nullable()
    .describe("Until when the secret that was replaced signs too."),
  createdAt: timestamp,
  updatedAt: timestamp,
});

export const endpointWithSecret = endpointShape.extend({ secret: z.string() });

type ShownEndpoint = z.infer<typeof endpointShape>;
type ShowParts = Pick<Engine, "db" | "clock" | "vault">;

export async function showEndpoints(
  { db, clock, vault }: ShowParts,
  endpoints: Endpoint[],
): Promise<ShownEndpoint[]> {
  return (await withShortfalls(db, endpoints)).map((endpoint) => {
    const { headers, heldBy, previousSecretUntil: until } = endpoint;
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
      format: endpoint.format ?? "json",
      headerNames: Object.keys(JSON.parse((headers && vault.open(headers)) ?? "{}") as object),
      ordered: endpoint.ordered,
      heldBy: heldBy ? showUndelivered(heldBy) : null,
      batchSize: endpoint.batchSize,
      fallback: endpoint.fallback,
      previousSecretExpiresAt: until && until > clock() ? until : null,
      createdAt: endpoint.createdAt,
      updatedAt: endpoint.updatedAt,
    };
  });
}

export async function showEndpoint(parts: ShowParts, endpoint: Endpoint): Promise<ShownEndpoint> {
  const [shown] = await showEndpoints(parts, [endpoint]);
  assert(shown);
  return shown;
}
