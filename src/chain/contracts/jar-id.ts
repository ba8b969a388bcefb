import { createHash } from "node:crypto";
import { type Field, malformed } from "../sc-fields.ts";

/** Even with every byte escaped, an id of this length fits in an index key. */
const LONGEST_ID_BYTES = 256;

const DIGEST_PREFIX = "\\#";

/**
 * Old contracts take any bytes as a jar id. Plain text stays as it is; anything else is escaped as
 * `\xNN`, or replaced by its digest if it is long. Only those two forms hold a backslash, so no two
 * ids meet and none becomes a slug.
 */
export function asJarId(value: Field, name: string): string {
  if (typeof value !== "string" && !(value instanceof Uint8Array))
    throw malformed(name, "a string");
  if (Buffer.byteLength(value) > LONGEST_ID_BYTES) {
    return DIGEST_PREFIX + createHash("sha256").update(value).digest("hex");
  }
  if (typeof value === "string" && !/[\0\\]/.test(value)) return value;
  return Buffer.from(value)
    .toString("latin1")
    .replace(/[^ -~]|\\/g, (byte) => `\\x${Buffer.from(byte, "latin1").toString("hex")}`);
}

/** The id as the contract knows it. A digest cannot be turned back. */
export function jarIdBytes(jarId: string): Buffer | undefined {
  if (jarId.startsWith(DIGEST_PREFIX)) return undefined;
  if (!jarId.includes("\\")) return Buffer.from(jarId);
  const unescaped = jarId.replace(/\\x([0-9a-f]{2})/g, (_escape, hex: string) =>
    Buffer.from(hex, "hex").toString("latin1"),
  );
  return Buffer.from(unescaped, "latin1");
}
