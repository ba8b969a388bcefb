import { isUtf8 } from "node:buffer";
import { Address, StrKey, xdr } from "@stellar/stellar-sdk/base";

/**
 * Integers of 64 bits and more are bigints, and symbols and addresses are strings. A String is a
 * string if it is valid UTF-8, and bytes otherwise.
 */
export type ScValue =
  null | boolean | number | bigint | string | Uint8Array | ScValue[] | Map<ScValue, ScValue>;

const TYPE = {
  bool: 0,
  void: 1,
  u32: 3,
  i32: 4,
  u64: 5,
  i64: 6,
  timepoint: 7,
  duration: 8,
  u128: 9,
  i128: 10,
  u256: 11,
  i256: 12,
  bytes: 13,
  string: 14,
  symbol: 15,
  vec: 16,
  map: 17,
  address: 18,
} as const;

const ADDRESS_TYPE = { account: 0, contract: 1 } as const;

/** By address type: account, contract, muxed account, claimable balance, liquidity pool. */
const ADDRESS_BYTES = [36, 32, 40, 36, 32];

const DEEPEST_NESTING = 32;

/**
 * Reads the XDR directly, because this is the hot path of indexing and the SDK's object tree alone
 * costs more than the rest of decoding. Errors and the host's own types are refused.
 */
export function decodeScVal(base64: string): ScValue {
  const reader = new Reader(Buffer.from(base64, "base64"));
  const value = reader.value(0);
  if (!reader.isAtEnd) throw new Error("bytes follow the value");
  return value;
}

class Reader {
  readonly #bytes: Buffer;
  #offset = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.#offset === this.#bytes.length;
  }

  value(depth: number): ScValue {
    if (depth > DEEPEST_NESTING) throw new Error("the value is nested too deeply");
    const type = this.#u32();
    switch (type) {
      case TYPE.bool:
        return this.#u32() !== 0;
      case TYPE.void:
        return null;
      case TYPE.u32:
        return this.#u32();
      case TYPE.i32:
        return this.#u32() | 0;
      case TYPE.u64:
      case TYPE.timepoint:
      case TYPE.duration:
        return this.#unsigned(64);
      case TYPE.i64:
        return this.#signed(64);
      case TYPE.u128:
        return this.#unsigned(128);
      case TYPE.i128:
        return this.#signed(128);
      case TYPE.u256:
        return this.#unsigned(256);
      case TYPE.i256:
        return this.#signed(256);
      case TYPE.bytes:
        return this.#opaque();
      case TYPE.string:
      case TYPE.symbol:
        return this.#text();
      case TYPE.vec:
        return this.#vec(depth + 1);
      case TYPE.map:
        return this.#map(depth + 1);
      case TYPE.address:
        return this.#address();
      default:
        throw new Error(`ScVal type ${type} is not supported`);
    }
  }

  /** Passes `length` bytes and their padding, and returns where they start. */
  #take(length: number): number {
    const start = this.#offset;
    this.#offset += length + (-length & 3);
    if (this.#offset > this.#bytes.length) throw new Error("the value is cut short");
    return start;
  }

  #u32(): number {
    return this.#bytes.readUInt32BE(this.#take(4));
  }

  #unsigned(bits: number): bigint {
    let value = 0n;
    for (let read = 0; read < bits; read += 32) {
      const word = this.#u32();
      // Bigint arithmetic allocates, and amounts begin with zero words.
      if (value !== 0n) value = (value << 32n) | BigInt(word);
      else if (word !== 0) value = BigInt(word);
    }
    return value;
  }

  #signed(bits: number): bigint {
    return BigInt.asIntN(bits, this.#unsigned(bits));
  }

  #opaque(): Uint8Array {
    const length = this.#u32();
    const start = this.#take(length);
    return new Uint8Array(this.#bytes.subarray(start, start + length));
  }

  #text(): string | Uint8Array {
    const length = this.#u32();
    const start = this.#take(length);
    const text = this.#bytes.toString("utf8", start, start + length);
    if (!text.includes("\uFFFD")) return text;
    const bytes = this.#bytes.subarray(start, start + length);
    return isUtf8(bytes) ? text : new Uint8Array(bytes);
  }

  /** The items of a vec or map are optional in XDR: a flag comes before their count. */
  #count(): number {
    return this.#u32() === 0 ? 0 : this.#u32();
  }

  #vec(depth: number): ScValue[] {
    const items: ScValue[] = [];
    for (let left = this.#count(); left > 0; left--) items.push(this.value(depth));
    return items;
  }

  #map(depth: number): Map<ScValue, ScValue> {
    const map = new Map<ScValue, ScValue>();
    for (let left = this.#count(); left > 0; left--) map.set(this.value(depth), this.value(depth));
    return map;
  }

  #address(): string {
    const start = this.#offset;
    const type = this.#u32();
    const length = ADDRESS_BYTES[type];
    if (length === undefined) throw new Error(`address type ${type} is not supported`);
    this.#take(length);

    const key = this.#bytes.toString("latin1", start, this.#offset);
    return knownAddresses.get(key) ?? learnAddress(key, this.#bytes.subarray(start, this.#offset));
  }
}

const MOST_KNOWN_ADDRESSES = 20_000;

// Tokens and recipients recur. Emptying a Map costs less on each hit than keeping an LRU order.
const knownAddresses = new Map<string, string>();

function learnAddress(key: string, encoded: Buffer): string {
  if (knownAddresses.size === MOST_KNOWN_ADDRESSES) knownAddresses.clear();
  const address = encodeAddress(encoded);
  knownAddresses.set(key, address);
  return address;
}

function encodeAddress(encoded: Buffer): string {
  switch (encoded.readUInt32BE()) {
    case ADDRESS_TYPE.account:
      return StrKey.encodeEd25519PublicKey(encoded.subarray(-32));
    case ADDRESS_TYPE.contract:
      return StrKey.encodeContract(encoded.subarray(-32));
    default:
      return Address.fromScAddress(xdr.ScAddress.fromXdr(encoded)).toString();
  }
}
