/** Those of every Stellar asset. */
export const ASSET_DECIMALS = 7;

const FEWEST_DECIMALS = 2;

/** Base units as whole units, exactly: zeros are trimmed down to two decimals, digits never are. */
export function formatAmount(amount: bigint, decimals: number): string {
  if (amount < 0n) return `-${formatAmount(-amount, decimals)}`;
  const digits = amount.toString().padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const fraction = digits.slice(point).replace(/0+$/, "").padEnd(FEWEST_DECIMALS, "0");
  return `${digits.slice(0, point)}.${fraction}`;
}
