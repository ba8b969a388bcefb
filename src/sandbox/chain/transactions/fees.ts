/** What a transaction must bid, in stroops, when ledgers have room. */
export const BASE_INCLUSION_FEE = 100n;

// Not the network's price list: only of the same size, and higher for a call that does more.
const FEE_PER_CALL = 30_000n;
const FEE_PER_ENTRY = 5_000n;

export function resourceFee(entries: number): bigint {
  return FEE_PER_CALL + FEE_PER_ENTRY * BigInt(entries);
}

/** A simulation asks for some more than it measured, and what is not used is refunded. */
export function quotedResourceFee(entries: number): bigint {
  return (resourceFee(entries) * 115n) / 100n;
}
