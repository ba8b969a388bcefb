import { createHmac, timingSafeEqual } from "node:crypto";
import { types } from "node:util";
import { standardSecret } from "./standard-secret.ts";
import { WebhookVerificationError } from "./verification-error.ts";

/** The body exactly as it arrived. A `Buffer` is a `Uint8Array`. */
export type RawBody = string | Uint8Array | ArrayBuffer;

/** A header as Node.js or the Fetch API gives it. */
export type HeaderValue = string | string[] | null | undefined;

/** All of a request's headers, as the Fetch API or Node.js gives them. */
export type RequestHeaders = { get(name: string): string | null } | Record<string, HeaderValue>;

export interface VerifyOptions {
  /** How far the time of signing may be from `now`, either way. By default 300. */
  toleranceSeconds?: number;
  now?: Date;
}

interface Signed {
  /** Unix seconds. */
  timestamp: string | undefined;
  /** HMAC-SHA256 of `<timestamp>.<body>`, in hex. One that matches is enough. */
  signatures: string[];
  /** Given for Standard Webhooks, which signs `<id>.<timestamp>.<body>` in base64, with a decoded key. */
  id?: string;
}

const TOLERANCE_SECONDS = 300;

export function requireHeader(name: string, value: HeaderValue): string {
  const text = [value ?? []].flat().join(",").trim();
  if (text) return text;
  throw new WebhookVerificationError("missing_header", `The request has no ${name} header.`);
}

export function headerIn(headers: RequestHeaders, name: string): HeaderValue {
  if (typeof headers.get === "function") return headers.get(name);
  const entries = Object.entries(headers as Record<string, HeaderValue>);
  return entries.find(([each]) => each.toLowerCase() === name)?.[1];
}

export function standardSignatureIn(headers: RequestHeaders): Signed {
  const read = (name: string): string => requireHeader(name, headerIn(headers, name));
  return {
    signatures: read("webhook-signature").match(/(?<=\bv1,)[^\s,]+/g) ?? [],
    timestamp: read("webhook-timestamp"),
    id: read("webhook-id"),
  };
}

/** Returns the body's JSON, once it has proved genuine and fresh. */
export function openSignedBody(
  rawBody: RawBody,
  { timestamp = "", signatures, id }: Signed,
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

  const expected =
    id === undefined
      ? createHmac("sha256", secret).update(`${timestamp}.`).update(body).digest("hex")
      : createHmac("sha256", standardKey(secret))
          .update(`${id}.${timestamp}.`)
          .update(body)
          .digest("base64");
  const given = id === undefined ? signatures.map((hex) => hex.toLowerCase()) : signatures;
  if (!given.some((signature) => isSame(signature, expected))) {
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

function standardKey(secret: string): Buffer {
  return Buffer.from(standardSecret(secret).slice("whsec_".length), "base64");
}

function isSame(signature: string, expected: string): boolean {
  const [one, other] = [Buffer.from(signature), Buffer.from(expected)];
  return one.length === other.length && timingSafeEqual(one, other);
}
