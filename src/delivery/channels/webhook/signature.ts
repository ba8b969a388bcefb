import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Message } from "../../channel.ts";
import { hmacWith, type Hmac } from "./hmac.ts";

const PREFIX = "whsec_";
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?$/;

const hmacs = new LRUCache<string, { legacy: Hmac; standard: Hmac }>({
  max: 10_000,
  memoMethod: (secret) => ({
    legacy: hmacWith(Buffer.from(secret)),
    standard: hmacWith(standardKey(secret)),
  }),
});

export function generateSecret(): string {
  return PREFIX + randomBytes(24).toString("base64");
}

/** Those that sign a message, the current one first. */
export function secretsOf({ secret, previousSecret }: Message): string[] {
  return [secret, previousSecret].filter((each) => each !== undefined);
}

/** What Novatip's, Jorvi's and ILN's receivers check. The key is the secret's text, never decoded. */
export function legacyDigest(secret: string, body: string, prefix = ""): string {
  return hmacs.memo(secret).legacy(prefix, body, "hex");
}

/** The `webhook-signature` header. `timestamp` is in Unix seconds. */
export function standardSignature(
  secret: string,
  id: string,
  timestamp: number,
  body: string,
): string {
  return `v1,${hmacs.memo(secret).standard(`${id}.${timestamp}.`, body, "base64")}`;
}

/** The bytes that a `whsec_` secret encodes, or any other secret's text. */
function standardKey(secret: string): Buffer {
  const encoded = secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : "";
  // Node's decoder skips what it does not know, which would shrink a free-text secret to a weak key.
  return encoded && BASE64.test(encoded) ? Buffer.from(encoded, "base64") : Buffer.from(secret);
}
