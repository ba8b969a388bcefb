import type { ChainEvent } from "../chain-event.ts";
import { asAddress, asAmount } from "../sc-fields.ts";
import { decodeScVal } from "../sc-val.ts";

export interface Transfer {
  kind: "transfer";
  /** The contract that emitted it. Any contract can emit a `transfer`, so check this. */
  token: string;
  from: string;
  to: string;
  amount: bigint;
}

/** Answers undefined for any other event, and throws for a malformed transfer. */
export function decodeTransfer({
  contractId,
  topic = [],
  value,
}: ChainEvent): Transfer | undefined {
  const [name, from, to] = topic.map(decodeScVal);
  if (name !== "transfer") return undefined;
  // A transfer to a muxed account carries a map instead of the bare amount.
  const data = decodeScVal(value);
  return {
    kind: "transfer",
    token: contractId,
    from: asAddress(from, "from"),
    to: asAddress(to, "to"),
    amount: asAmount(data instanceof Map ? data.get("amount") : data, "amount"),
  };
}
