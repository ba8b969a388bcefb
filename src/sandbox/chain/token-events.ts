import { address, type EventBody, i128, string, u32, vec } from "./sc-values.ts";

/** What a Stellar asset contract emits. `asset` is `CODE:ISSUER`. */
export function transferEvent(from: string, to: string, asset: string, amount: bigint): EventBody {
  return {
    name: "transfer",
    topics: [address(from), address(to), string(asset)],
    data: i128(amount),
  };
}

export function approveEvent(
  from: string,
  spender: string,
  asset: string,
  { amount, liveUntilLedger }: { amount: bigint; liveUntilLedger: number },
): EventBody {
  return {
    name: "approve",
    topics: [address(from), address(spender), string(asset)],
    data: vec([i128(amount), u32(liveUntilLedger)]),
  };
}
