import type { NewEvent } from "../../delivery/events.ts";
import { formatAmount } from "../../platform/amount.ts";
import type { NewTip } from "../books/record.ts";

/** Those of every Stellar asset. */
export const DECIMALS = 7;

type Announced = Pick<NewTip, "ledgerAt" | "otherToken" | "publicId"> & {
  event: Omit<NewTip["event"], "kind" | "closedAt" | "fee">;
};

/** Receivers verify a signature over these exact bytes, and some rely on the order of the keys. */
export function announcement(tip: Announced, recipient: string): NewEvent {
  const { event, ledgerAt, otherToken } = tip;
  const id = tip.publicId ?? event.id;
  const type = otherToken === undefined ? "tip.received" : "tip.received_other_token";
  const payload = JSON.stringify({
    event: type,
    jarId: event.jarId,
    from: event.from,
    amount: formatAmount(event.amount, DECIMALS),
    amountRaw: String(event.amount),
    message: event.message,
    ledger: event.ledger,
    timestamp: ledgerAt,
    txHash: event.txHash,
    token: otherToken,
    id,
  });
  return { id, type, recipient, payload };
}
