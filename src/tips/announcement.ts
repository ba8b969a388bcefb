import type { NewEvent } from "../delivery/events.ts";
import { USDC } from "../payments/assets.ts";
import { isoTime, type Payment } from "../payments/payment.ts";
import { ASSET_DECIMALS, formatAmount } from "../platform/amount.ts";
import type { NewTip } from "./books/record.ts";

type Announced = Partial<Pick<NewTip, "publicId" | "division">> & {
  event: Omit<Payment, "kind" | "to" | "fee" | "currentJarId">;
};

/** Receivers verify a signature over these exact bytes, and some rely on the order of the keys. */
export function announcement(tip: Announced, creator: { id: string; wallet: string }): NewEvent {
  const { event, division } = tip;
  const { asset } = event;
  const moved = event.amount - (division?.kept ?? 0n);
  const heldShare = division?.shares.find(({ to, held }) => held && to === creator.wallet);
  const id = tip.publicId ?? event.id;
  const type = asset === USDC ? "tip.received" : "tip.received_other_token";
  const payload = JSON.stringify({
    event: type,
    jarId: event.jarId,
    from: event.from,
    amount: formatAmount(moved, ASSET_DECIMALS),
    amountRaw: String(moved),
    message: event.message,
    ledger: event.ledger,
    timestamp: isoTime(event.closedAt),
    txHash: event.txHash,
    token: asset === USDC ? undefined : asset,
    id,
    keptRaw: division?.kept?.toString(),
    heldRaw: heldShare?.moved.toString(),
  });
  return { id, type, recipient: creator.id, payload };
}
