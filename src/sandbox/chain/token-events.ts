import { address, type EventBody, i128, string } from "./sc-values.ts";

/** What a Stellar asset contract emits. `asset` is `CODE:ISSUER`. */
export function transferEvent(from: string, to: string, asset: string, amount: bigint): EventBody {
  return {
    name: "transfer",
    topics: [address(from), address(to), string(asset)],
    data: i128(amount),
  };
}
