import { z } from "zod";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { endpointShape, showEndpoint, type attemptShape } from "../../delivery/endpoints/shapes.ts";
import type { Shortfall } from "../../delivery/endpoints/undelivered.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { webhookFormat } from "./format.ts";

export const eventTypes = z
  .array(z.enum(["tip.received", "tip.received_other_token"]))
  .min(1)
  .max(2);

export const webhookShape = endpointShape.extend({ format: webhookFormat });

export const webhookWithSecret = webhookShape.extend({ secret: z.string() });

export function showWebhook(
  endpoint: Endpoint & Shortfall,
  vault: Vault,
): z.infer<typeof webhookShape> {
  return { ...showEndpoint(endpoint, vault), format: endpoint.format ?? "json" };
}

/** The names under which Novatip's web client reads an attempt. */
export const aliases = {
  status: z.number().nullable().describe("The same as `statusCode`."),
  createdAt: timestamp.describe("The same as `attemptedAt`."),
};

export function withAliases<Attempt extends z.infer<typeof attemptShape>>(
  attempt: Attempt,
): Attempt & { status: number | null; createdAt: Date } {
  return { ...attempt, status: attempt.statusCode, createdAt: attempt.attemptedAt };
}
