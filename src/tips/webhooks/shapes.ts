import { z } from "zod";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import type { LoggedAttempt } from "../../delivery/journal/attempts.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";

export const eventTypes = z
  .array(z.enum(["tip.received", "tip.received_other_token"]))
  .min(1)
  .max(2);

export const webhookShape = z.object({
  id: z.string(),
  url: z.string(),
  enabled: z.boolean(),
  disabledReason: z
    .string()
    .nullable()
    .describe("`owner`, or `gone` after the receiver answered 410."),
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
