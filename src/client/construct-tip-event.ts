import {
  openSignedBody,
  requireHeader,
  headerIn,
  standardSignatureIn,
  type RequestHeaders,
  type RawBody,
  type VerifyOptions,
} from "./signed-body.ts";

export interface Tip {
  /** The same on every attempt: deduplicate on it. One transaction can hold several tips. */
  id: string;
  jarId: string;
  from: string;
  /** What left the supporter's wallet, with two to seven decimals. */
  amount: string;
  /** In stroops. */
  amountRaw: string;
  message: string;
  ledger: number;
  timestamp: string;
  txHash: string;
  /** In stroops: the supporter's own share of the jar, which never moved. */
  keptRaw?: string;
  /** In stroops: the creator's share, which the contract holds until they have a trustline. */
  heldRaw?: string;
  /** The creator hid the message before this attempt, so `message` is empty. */
  messageHidden?: true;
}

/** Checking `event` narrows it. */
export type TipEvent =
  | (Tip & { event: "tip.received" })
  | (Tip & { event: "tip.received_other_token"; token: string })
  | { event: "webhook.test"; test: true; webhookId: string; timestamp: string };

/**
 * Verifies a tip webhook and returns its body.
 *
 * @throws {WebhookVerificationError} If the request is forged, changed or stale.
 */
export function constructTipEvent(
  rawBody: RawBody,
  headers: RequestHeaders,
  secret: string,
  options?: VerifyOptions,
): TipEvent {
  // While two secrets sign, Novatip's header has only the old one's signature.
  if (String(headerIn(headers, "webhook-signature")).includes(" v1,")) {
    return openSignedBody(rawBody, standardSignatureIn(headers), secret, options) as TipEvent;
  }
  const read = (name: string): string => requireHeader(name, headerIn(headers, name));
  const signed = {
    signatures: read("x-novatip-signature").match(/(?<=\bsha256=)[^\s,]+/g) ?? [],
    timestamp: read("x-novatip-timestamp"),
  };
  return openSignedBody(rawBody, signed, secret, options) as TipEvent;
}
