import { Address, nativeToScVal, scValToNative, StrKey, xdr } from "@stellar/stellar-sdk";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { asJarId, jarIdBytes } from "../../src/chain/contracts/jar-id.ts";
import { decodeScVal } from "../../src/chain/sc-val.ts";

const { ScVal } = xdr;
const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
const symbol = fc.stringMatching(/^[a-z][a-z0-9_]{0,12}$/);

const integers = [64n, 128n, 256n].flatMap((bits) => [
  fc.bigInt(0n, 2n ** bits - 1n).map((n) => nativeToScVal(n, { type: `u${bits}` })),
  fc
    .bigInt(-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n)
    .map((n) => nativeToScVal(n, { type: `i${bits}` })),
]);

const address = fc.oneof(
  bytes(32).map((key) => StrKey.encodeEd25519PublicKey(key)),
  bytes(32).map((key) => StrKey.encodeContract(key)),
  bytes(40).map((key) => StrKey.encodeMed25519PublicKey(key)),
  bytes(32).map((key) => StrKey.encodeClaimableBalance(Uint8Array.of(0, ...key))),
  bytes(32).map((key) => StrKey.encodeLiquidityPool(key)),
);

const scalar = fc.oneof(
  ...integers,
  fc.constant(ScVal.scvVoid()),
  fc.boolean().map((flag) => ScVal.scvBool(flag)),
  fc.nat(2 ** 32 - 1).map((n) => ScVal.scvU32(n)),
  fc.integer().map((n) => ScVal.scvI32(n)),
  fc.bigInt(0n, 2n ** 64n - 1n).map((n) => ScVal.scvTimepoint(n)),
  fc.bigInt(0n, 2n ** 64n - 1n).map((n) => ScVal.scvDuration(n)),
  fc.uint8Array().map((content) => nativeToScVal(content)),
  fc.uint8Array().map((content) => ScVal.scvString(content)),
  fc.string({ unit: "binary" }).map((text) => ScVal.scvString(text)),
  fc.constant(ScVal.scvString("a real \uFFFD")),
  symbol.map((name) => ScVal.scvSymbol(name)),
  address.map((text) => new Address(text).toScVal()),
);

const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 4 }).map((items) => ScVal.scvVec(items)),
    fc
      .array(fc.tuple(symbol, tie("value")), { maxLength: 4 })
      .map((entries) =>
        ScVal.scvMap(
          entries.map(([name, val]) => new xdr.ScMapEntry({ key: ScVal.scvSymbol(name), val })),
        ),
      ),
  ),
}));

function withObjects(value) {
  if (Array.isArray(value)) return value.map(withObjects);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries([...value].map(([key, item]) => [key, withObjects(item)]));
}

describe("decodeScVal", () => {
  it("agrees with the SDK", () => {
    const property = fc.property(anyValue, (value) => {
      expect(withObjects(decodeScVal(value.toXdr("base64")))).toEqual(scValToNative(value));
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it("refuses a value that is cut short or has bytes after it", () => {
    const property = fc.property(anyValue, fc.nat(), (value, cut) => {
      const whole = Buffer.from(value.toXdr("base64"), "base64");
      const short = whole.subarray(0, cut % whole.length);
      const long = Buffer.concat([whole, Buffer.alloc(4)]);
      expect(() => decodeScVal(short.toString("base64"))).toThrow("cut short");
      expect(() => decodeScVal(long.toString("base64"))).toThrow("bytes follow");
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it("refuses endless nesting, and a length that the bytes do not back", () => {
    const decodeHex = (hex) => () => decodeScVal(Buffer.from(hex, "hex").toString("base64"));
    expect(decodeHex("000000100000000100000001".repeat(50_000))).toThrow("nested too deeply");
    expect(decodeHex("0000001000000001ffffffff")).toThrow("cut short");
    expect(decodeHex("0000000effffffff")).toThrow("cut short");
  });
});

describe("jar ids", () => {
  const clean = (id) => asJarId(decodeScVal(ScVal.scvString(id).toXdr("base64")), "jar_id");
  const pieces = [
    "@alice",
    "\\",
    "\\x00",
    "\\#",
    "\0",
    "é",
    "\uFFFD",
    "\uFEFF",
    " ",
    [0xff],
    [0xc3],
  ];
  const awkwardId = fc
    .array(fc.constantFrom(...pieces))
    .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));

  it("are storable and lead back to their bytes, so no two meet and none becomes a slug", () => {
    const property = fc.property(fc.oneof(awkwardId, fc.uint8Array({ maxLength: 256 })), (id) => {
      const cleaned = clean(id);
      expect(cleaned.isWellFormed() && !cleaned.includes("\0")).toBe(true);
      expect(jarIdBytes(cleaned)).toEqual(Buffer.from(id));
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });

  it("stay short enough to index, and distinct, however long they are", () => {
    const long = "x".repeat(9000);
    const ids = [Buffer.alloc(256), Buffer.alloc(257), `${long}a`, `${long}b`, clean(`${long}a`)];
    const cleaned = ids.map(clean);
    expect(new Set(cleaned).size).toBe(ids.length);
    expect(Math.max(...cleaned.map((id) => Buffer.byteLength(id)))).toBe(1024);
  });
});
