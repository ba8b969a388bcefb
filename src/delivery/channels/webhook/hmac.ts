import { hash } from "node:crypto";

const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;
const MOST_BYTES_A_CHARACTER = 3;

/** Shared by all keys, and as long as the longest text has needed. */
let inner = Buffer.alloc(0);

/** Of `prefix` and `body` as one text. Joining them first would copy the body once more. */
export type Hmac = (prefix: string, body: string, encoding: "hex" | "base64") => string;

/**
 * HMAC-SHA256 (RFC 2104) with its key prepared once. `createHmac` sets up a native object for each
 * message, which made signing a sixth of the cost of a delivery.
 */
export function hmacWith(key: Buffer): Hmac {
  const block = new Uint8Array(BLOCK_BYTES);
  block.set(key.length > BLOCK_BYTES ? hash("sha256", key, "buffer") : key);
  const innerPad = block.map((byte) => byte ^ 0x36);
  const outer = Buffer.alloc(BLOCK_BYTES + DIGEST_BYTES);
  outer.set(block.map((byte) => byte ^ 0x5c));

  return (prefix, body, encoding) => {
    const most = BLOCK_BYTES + MOST_BYTES_A_CHARACTER * (prefix.length + body.length);
    if (inner.length < most) inner = Buffer.alloc(most);
    inner.set(innerPad);
    const bodyStart = BLOCK_BYTES + inner.write(prefix, BLOCK_BYTES);
    const end = bodyStart + inner.write(body, bodyStart);
    const digest = hash("sha256", inner.subarray(0, end), "binary");
    outer.write(digest, BLOCK_BYTES, "binary");
    return hash("sha256", outer, encoding);
  };
}
