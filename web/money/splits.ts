export const WHOLE_BPS = 10_000;

export interface Split {
  to: string;
  bps: number;
}

/** As the contract divides: each share is rounded down, and the last recipient gets the rest. */
export function divide(amount: bigint, splits: Split[]): (Split & { share: bigint })[] {
  let rest = amount;
  return splits.map((split, index) => {
    const isLast = index === splits.length - 1;
    const share = isLast ? rest : (amount * BigInt(split.bps)) / BigInt(WHOLE_BPS);
    rest -= share;
    return { ...split, share };
  });
}

/** A typed percentage, such as `12,5 %`, in basis points. */
export function bpsIn(typed: string): number | undefined {
  const [, whole, fraction = ""] = /^(\d{1,3})(?:[.,](\d{0,2}))?\s*%?$/.exec(typed.trim()) ?? [];
  const bps = Number(whole) * 100 + Number(fraction.padEnd(2, "0"));
  return bps > 0 && bps <= WHOLE_BPS ? bps : undefined;
}
