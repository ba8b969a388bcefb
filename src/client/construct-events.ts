import type { BillingEvent } from "./billing-events.ts";
import type { PingEvent } from "./construct-event.ts";
import type { TipEvent } from "./construct-tip-event.ts";
import {
  openSignedBody,
  standardSignatureIn,
  type RawBody,
  type RequestHeaders,
  type VerifyOptions,
} from "./signed-body.ts";

/** The body of an invoice's webhook. */
export interface InvoiceEvent {
  trigger: `invoice_${string}`;
  /** Null for a reminder, and for a test. */
  eventId: string | null;
  actor: "freelancer" | "payer" | "lp";
  invoice: { id: number; status: string; amount: string } & Record<string, unknown>;
  subject: string;
  message: string;
}

/** A billing event has `type`, a tip has `event`, and an invoice's has `trigger`. */
export type WebhookEvent = BillingEvent | PingEvent | TipEvent | InvoiceEvent;

/**
 * Verifies a webhook of any product by its Standard Webhooks signature, and returns its events: all
 * those of a batch, in order, or else the one.
 *
 * @throws {WebhookVerificationError} If the request is forged, changed or stale.
 */
export function constructEvents(
  rawBody: RawBody,
  headers: RequestHeaders,
  secret: string,
  options?: VerifyOptions,
): WebhookEvent[] {
  const body = openSignedBody(rawBody, standardSignatureIn(headers), secret, options) as
    WebhookEvent | { events: WebhookEvent[] };
  return "events" in body ? body.events : [body];
}
