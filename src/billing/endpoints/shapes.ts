import { z } from "zod";
import { BILLING_EVENT_TYPES } from "../../client/billing-events.ts";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { endpointShape, showEndpoint } from "../../delivery/endpoints/shapes.ts";
import type { Shortfall } from "../../delivery/endpoints/undelivered.ts";
import { choiceField, timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";

export const eventFilter = z
  .array(choiceField([...BILLING_EVENT_TYPES, "*"]))
  .min(1)
  .max(100)
  .transform((asked) =>
    BILLING_EVENT_TYPES.filter((type) => asked.includes(type) || asked.includes("*")),
  )
  .describe("The types of event that it gets. `*` stands for all.");

export const billingEndpointShape = endpointShape.extend({
  previousSecretExpiresAt: timestamp
    .nullable()
    .describe("Until when the secret that was replaced signs too."),
});

export const endpointWithSecret = billingEndpointShape.extend({ secret: z.string() });

export function showBillingEndpoint(
  endpoint: Endpoint & Shortfall,
  vault: Vault,
  now: Date,
): z.infer<typeof billingEndpointShape> {
  const until = endpoint.previousSecretUntil;
  return {
    ...showEndpoint(endpoint, vault),
    previousSecretExpiresAt: until && until > now ? until : null,
  };
}
