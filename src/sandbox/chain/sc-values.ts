import { Address, nativeToScVal, xdr } from "@stellar/stellar-sdk";
import type { EmittedEvent } from "./contract.ts";

export const address = (value: string): xdr.ScVal => new Address(value).toScVal();
export const bool = (value: boolean): xdr.ScVal => xdr.ScVal.scvBool(value);
export const i128 = (value: bigint): xdr.ScVal => nativeToScVal(value, { type: "i128" });
export const none = (): xdr.ScVal => xdr.ScVal.scvVoid();
export const string = (value: string | Uint8Array): xdr.ScVal => xdr.ScVal.scvString(value);
export const symbol = (value: string): xdr.ScVal => xdr.ScVal.scvSymbol(value);
export const u32 = (value: number): xdr.ScVal => xdr.ScVal.scvU32(value);
export const u64 = (value: bigint): xdr.ScVal => xdr.ScVal.scvU64(value);
export const u128 = (value: bigint): xdr.ScVal => nativeToScVal(value, { type: "u128" });
export const vec = (items: xdr.ScVal[]): xdr.ScVal => xdr.ScVal.scvVec(items);

/** A Rust struct: a map whose keys are symbols in alphabetical order. */
export function struct(fields: Record<string, xdr.ScVal>): xdr.ScVal {
  const entries = Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1));
  return xdr.ScVal.scvMap(
    entries.map(([name, val]) => new xdr.ScMapEntry({ key: symbol(name), val })),
  );
}

export interface EventBody {
  /** The first topic, which is always a symbol. */
  name: string;
  topics: xdr.ScVal[];
  data: xdr.ScVal;
}

export function emittedBy(contractId: string, { name, topics, data }: EventBody): EmittedEvent {
  return {
    contractId,
    topic: [symbol(name), ...topics].map((topic) => topic.toXdr("base64")),
    value: data.toXdr("base64"),
  };
}
