import type { NewEvent } from "../../delivery/events.ts";
import { formatAmount } from "../../platform/amount.ts";
import type { NewTip } from "../books/record.ts";

/** Those of every Stellar asset. */
const DECIMALS = 7;

/** Receivers verify a signature over these exact bytes, and some rely on the order of the keys. */
export function announcement({ event, ledgerAt, otherToken }: NewTip, recipient: string): NewEvent {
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
    id: event.id,
  });
  return { id: event.id, type, recipient, payload };
}
