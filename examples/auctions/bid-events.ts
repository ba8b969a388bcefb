import type { ChainEvent } from "../../src/chain/chain-event.ts";
import { asAddress, asAmount, field } from "../../src/chain/sc-fields.ts";
import { decodeScVal } from "../../src/chain/sc-val.ts";

export interface Bid {
  id: string;
  seller: string;
  bidder: string;
  amount: bigint;
}

/** Returns undefined for an event of no interest, and throws for a malformed one. */
export function decodeBid(event: ChainEvent): Bid | undefined {
  const [name, seller] = (event.topic ?? []).map(decodeScVal);
  if (name !== "bid") return undefined;
  const data = decodeScVal(event.value);
  return {
    id: event.id,
    seller: asAddress(seller, "seller"),
    bidder: asAddress(field(data, "bidder", 0), "bidder"),
    amount: asAmount(field(data, "amount", 1), "amount"),
  };
}
