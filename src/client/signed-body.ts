import { createHmac, timingSafeEqual } from "node:crypto";
import { types } from "node:util";
import { WebhookVerificationError } from "./verification-error.ts";

/** The body exactly as it arrived. A `Buffer` is a `Uint8Array`. */
export type RawBody = string | Uint8Array | ArrayBuffer;

/** A header as Node.js or the Fetch API gives it. */
export type HeaderValue = string | string[] | null | undefined;

export interface VerifyOptions {
  /** How far the time of signing may be from `now`, either way. By default 300. */
  toleranceSeconds?: number;
  now?: Date;
}

interface Signed {
  /** Unix seconds. */
  timestamp: string | undefined;
  /** Hex HMAC-SHA256 of `<timestamp>.<body>`. One that matches is enough. */
  signatures: string[];
}

const TOLERANCE_SECONDS = 300;

export function requireHeader(name: string, value: HeaderValue): string {
  const text = [value ?? []].flat().join(",").trim();
  if (text) return text;
  throw new WebhookVerificationError("missing_header", `The request has no ${name} header.`);
}

/** Answers the body's JSON, once it has proved genuine and fresh. */
export function openSignedBody(
  rawBody: RawBody,
  { timestamp = "", signatures }: Signed,
  secret: string,
  { toleranceSeconds = TOLERANCE_SECONDS, now = new Date() }: VerifyOptions = {},
): unknown {
  // Anyone can sign with an empty key, which is what an unset variable would become.
  if (!secret) throw new WebhookVerificationError("missing_secret", "No secret was given.");
  const body = bytesOf(rawBody);
  if (!/^\d{1,15}$/.test(timestamp) || signatures.length === 0) {
    const message = "The signature lacks its timestamp or its digest.";
    throw new WebhookVerificationError("malformed_header", message);
  }

  const expected = createHmac("sha256", secret).update(`${timestamp}.`).update(body).digest();
  if (!signatures.some((signature) => isDigest(signature, expected))) {
    const message = "No signature matches. Check the secret, and pass the body as it arrived.";
    throw new WebhookVerificationError("signature_mismatch", message);
  }

  const distance = Math.abs(Math.floor(now.getTime() / 1000) - Number(timestamp));
  // Negated, so that a tolerance of NaN refuses everything instead of nothing.
  if (!(distance <= toleranceSeconds)) {
    const message = `It was signed ${distance} s from now, and the tolerance is ${toleranceSeconds} s.`;
    throw new WebhookVerificationError("timestamp_out_of_tolerance", message);
  }

  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw new WebhookVerificationError("invalid_body", "The body is not JSON.");
  }
}

function bytesOf(rawBody: RawBody): Uint8Array {
  if (typeof rawBody === "string") return Buffer.from(rawBody);
  if (types.isUint8Array(rawBody)) return rawBody;
  if (types.isArrayBuffer(rawBody)) return new Uint8Array(rawBody);
  throw new WebhookVerificationError(
    "invalid_body",
    "The body must be the raw text or bytes of the request. Has a JSON parser read it first?",
  );
}

function isDigest(hex: string, expected: Buffer): boolean {
  return /^[\da-f]{64}$/i.test(hex) && timingSafeEqual(Buffer.from(hex, "hex"), expected);
}
