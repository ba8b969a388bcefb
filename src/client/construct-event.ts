import type { BillingEvent } from "./billing-events.ts";
import {
  openSignedBody,
  requireHeader,
  type HeaderValue,
  type RawBody,
  type VerifyOptions,
} from "./signed-body.ts";

/** What `POST /v1/webhook_endpoints/:id/ping` sends. */
export interface PingEvent {
  id: string;
  type: "webhook.test";
  createdAt: string;
  data: { endpointId: string };
}

/**
 * Verifies a billing webhook and returns its event.
 *
 * @param header The request's `jorvi-signature` header.
 * @throws {WebhookVerificationError} If the request is forged, changed or stale.
 */
export function constructEvent(
  rawBody: RawBody,
  header: HeaderValue,
  secret: string,
  options?: VerifyOptions,
): BillingEvent | PingEvent {
  const fields = requireHeader("jorvi-signature", header)
    .split(",")
    .map((field) => field.trim());
  const valuesOf = (prefix: string): string[] =>
    fields.filter((field) => field.startsWith(prefix)).map((field) => field.slice(prefix.length));
  const signed = { timestamp: valuesOf("t=")[0], signatures: valuesOf("v1=") };
  return openSignedBody(rawBody, signed, secret, options) as BillingEvent | PingEvent;
}
