import { Address, scValToBigInt, type xdr } from "@stellar/stellar-sdk";

// A contract traps on an argument of the wrong type: a u64 is no i128, and a Symbol is no String.
function expectType<Type extends xdr.ScVal["type"]>(
  value: xdr.ScVal | undefined,
  type: Type,
): Extract<xdr.ScVal, { type: Type }> {
  if (value?.type !== type)
    throw new TypeError(`expected ${type}, got ${value?.type ?? "nothing"}`);
  return value as Extract<xdr.ScVal, { type: Type }>;
}

type Argument = xdr.ScVal | undefined;

export const address = (value: Argument): string =>
  Address.fromScAddress(expectType(value, "scvAddress").address).toString();
export const i128 = (value: Argument): bigint => scValToBigInt(expectType(value, "scvI128"));
export const u128 = (value: Argument): bigint => scValToBigInt(expectType(value, "scvU128"));
export const u32 = (value: Argument): number => expectType(value, "scvU32").u32;
export const text = (value: Argument): string => expectType(value, "scvString").str.toString();
export const vec = (value: Argument): xdr.ScVal[] => expectType(value, "scvVec").vec ?? [];

/** A String as it was sent, which need not be UTF-8. */
export const rawText = (value: Argument): Uint8Array => expectType(value, "scvString").str.bytes;

export function struct(value: Argument): Record<string, Argument> {
  const entries = expectType(value, "scvMap").map ?? [];
  return Object.fromEntries(
    entries.map(({ key, val }) => [expectType(key, "scvSymbol").sym.toString(), val]),
  );
}
