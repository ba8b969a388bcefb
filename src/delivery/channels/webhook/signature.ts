import { createHmac, randomBytes } from "node:crypto";

const PREFIX = "whsec_";
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?$/;

export function generateSecret(): string {
  return PREFIX + randomBytes(24).toString("base64");
}

/** The Standard Webhooks key: the bytes that a `whsec_` secret encodes, or any other secret's text. */
export function standardKey(secret: string): Buffer {
  const encoded = secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : "";
  // Node's decoder skips what it does not know, which would shrink a free-text secret to a weak key.
  return encoded && BASE64.test(encoded) ? Buffer.from(encoded, "base64") : Buffer.from(secret);
}

/** The `webhook-signature` header. `timestamp` is in Unix seconds. */
export function standardSignature(
  key: Buffer,
  id: string,
  timestamp: number,
  body: string,
): string {
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}
