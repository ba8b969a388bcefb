import { createHmac, randomBytes } from "node:crypto";
import type { Message } from "../../channel.ts";

const PREFIX = "whsec_";
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?$/;

export function generateSecret(): string {
  return PREFIX + randomBytes(24).toString("base64");
}

/** Those that sign a message, the current one first. */
export function secretsOf({ secret, previousSecret }: Message): string[] {
  return [secret, previousSecret].filter((each) => each !== undefined);
}

/** What Novatip's, Jorvi's and ILN's receivers check. The key is the secret's text, never decoded. */
export function legacyDigest(secret: string, body: string, prefix = ""): string {
  return createHmac("sha256", secret)
    .update(prefix + body)
    .digest("hex");
}

/** The `webhook-signature` header. `timestamp` is in Unix seconds. */
export function standardSignature(
  secret: string,
  id: string,
  timestamp: number,
  body: string,
): string {
  const hmac = createHmac("sha256", standardKey(secret));
  return `v1,${hmac.update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

/** The bytes that a `whsec_` secret encodes, or any other secret's text. */
function standardKey(secret: string): Buffer {
  const encoded = secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : "";
  // Node's decoder skips what it does not know, which would shrink a free-text secret to a weak key.
  return encoded && BASE64.test(encoded) ? Buffer.from(encoded, "base64") : Buffer.from(secret);
}
