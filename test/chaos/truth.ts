import { scValToNative, xdr } from "@stellar/stellar-sdk/base";
import type { World } from "./world.ts";

export type ChainTip = ReturnType<typeof tipsOnChain>[number];

const native = (base64: string) => scValToNative(xdr.ScVal.fromXdr(base64, "base64"));

/** Every tip, payment and collection, read from the chain's history with the SDK alone. */
export function tipsOnChain({ chain, splitter }: World) {
  return [...chain.history.eventsAfter("")]
    .filter((event) => event.contractId === splitter.contractId && event.inSuccessfulContractCall)
    .filter(({ topic }) => native(topic[0]) === "tip")
    .map(({ id, ledger, txHash, topic, value }) => {
      const { from, amount, message } = native(value);
      const at = chain.history.closeTime(ledger).getTime();
      return { id, ledger, at, txHash, jarId: native(topic[1]), from, amount, message };
    });
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

export const sum = (amounts: bigint[]) => amounts.reduce((total, amount) => total + amount, 0n);

/** A problem, unless the two are equal. */
export function* differ(what: string, found: unknown, expected: unknown) {
  if (String(found) !== String(expected)) yield `${what}: ${found}, not ${expected}`;
}

/** A problem for each item that is missing, extra or repeated. */
export function* mismatches(what: string, found: string[], expected: string[]) {
  const missing = new Set(expected);
  for (const item of found) if (!missing.delete(item)) yield `${what}: one too many, ${item}`;
  for (const item of missing) yield `${what}: missing ${item}`;
}
