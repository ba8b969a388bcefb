export type VerificationFailure =
  /** The secret is empty or undefined. */
  | "missing_secret"
  /** The body was parsed before it got here, or is not JSON. */
  | "invalid_body"
  | "missing_header"
  | "malformed_header"
  /** Forged, changed on the way, or signed with another secret. */
  | "signature_mismatch"
  /** Genuine, but a replay, or one of the two clocks is wrong. */
  | "timestamp_out_of_tolerance";

/** The request must not be trusted. Answer it with a 400. */
export class WebhookVerificationError extends Error {
  override readonly name = "WebhookVerificationError";
  readonly code: VerificationFailure;

  constructor(code: VerificationFailure, message: string) {
    super(message);
    this.code = code;
  }
}
