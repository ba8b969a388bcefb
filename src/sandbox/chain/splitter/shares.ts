import { refusal } from "./errors.ts";
import { type Generation, isAtLeast } from "./generation.ts";

export const WHOLE_BPS = 10_000;

export interface Split {
  to: string;
  bps: number;
}

export interface Share {
  to: string;
  /** What left the tipper for this recipient. */
  moved: bigint;
  /** Escrowed in the contract, because the recipient cannot receive the token. */
  held: boolean;
}

export interface Payment {
  from: string;
  amount: bigint;
  splits: Split[];
  fee: { bps: number; payee: string };
  cannotReceive: string[];
}

export function divide(generation: Generation, payment: Payment): { fee: bigint; shares: Share[] } {
  const fee = portion(payment.amount, payment.fee.bps);
  const net = payment.amount - fee;
  if (generation !== "A" && payment.splits.some(({ bps }) => portion(net, bps) === 0n)) {
    throw refusal(isAtLeast(generation, "v2") ? "SplitAmountTooSmall" : "InvalidAmount");
  }

  const shares = shareOut(generation, net, payment);
  if (!isAtLeast(generation, "v2")) {
    if (shares.some(({ held }) => held)) throw refusal("TrustlineMissing");
  } else if (shares.every(({ moved }) => moved === 0n)) {
    throw refusal("NoFundsMoved");
  }
  return { fee: payment.from === payment.fee.payee ? 0n : fee, shares };
}

function shareOut(generation: Generation, net: bigint, payment: Payment): Share[] {
  const { from, splits, cannotReceive } = payment;
  let remainder = net;
  return splits.map(({ to, bps }, index) => {
    const due = index === splits.length - 1 ? remainder : portion(net, bps);
    const moved = to === from && generation !== "A" ? 0n : due;
    // Older builds leave a tipper's own share in the remainder, so the last recipient gets it.
    remainder -= generation === "latest" ? due : moved;
    return { to, moved, held: moved > 0n && cannotReceive.includes(to) };
  });
}

function portion(amount: bigint, bps: number): bigint {
  return (amount * BigInt(bps)) / BigInt(WHOLE_BPS);
}
