import type { Share, Split } from "../chain/contracts/tip-splitter.ts";

export const WHOLE_BPS = 10_000;

/**
 * Where a tip's shares come from. The first three are what the chain paid. An `unknown` tip has no
 * shares: only its transaction could tell, and the node had already dropped that.
 */
export type Basis = "breakdown" | "splits" | "transfers" | "estimate" | "unknown";

export interface Division {
  basis: Basis;
  shares: Share[];
  /** The part of the amount that never left the tipper, if any. No total counts it. */
  kept?: bigint;
}

/** The contract announces the whole amount, even where a share or the fee is the tipper's own. */
export function asPaid(
  basis: Basis,
  { amount, fee = 0n }: { amount: bigint; fee?: bigint },
  shares: Share[],
): Division {
  const kept = shares.reduce((left, { moved }) => left - moved, amount - fee);
  return kept > 0n ? { basis, shares, kept } : { basis, shares };
}

/**
 * The arithmetic of the contracts whose tips carry no breakdown. They take no fee, and the last
 * recipient gets what is left, with the share of a tipper who is also a recipient.
 */
export function divideBySplits(tip: { from: string; amount: bigint }, splits: Split[]): Division {
  let left = tip.amount;
  const shares = splits.map(({ to, bps }, index) => {
    const due = index === splits.length - 1 ? left : portion(tip.amount, bps);
    const moved = to === tip.from ? 0n : due;
    left -= moved;
    return { to, moved, held: false };
  });
  return asPaid("splits", tip, shares);
}

/** For a jar that the chain does not know. Each share is rounded down. */
export function estimate(amount: bigint, profile?: { wallet: string; splits: Split[] }): Division {
  if (!profile) return { basis: "estimate", shares: [] };
  const { wallet, splits } = profile;
  const shares = (splits.length > 0 ? splits : [{ to: wallet, bps: WHOLE_BPS }]).map(
    ({ to, bps }) => ({ to, moved: portion(amount, bps), held: false }),
  );
  return { basis: "estimate", shares };
}

function portion(amount: bigint, bps: number): bigint {
  return (amount * BigInt(bps)) / BigInt(WHOLE_BPS);
}
