/** As wallets show it. */
export function shortAddress(address: string): string {
  return `${address.slice(0, 4)}…${address.slice(-4)}`;
}

/** Basis points, as `12.5%`. */
export function percent(bps: number): string {
  return `${bps / 100}%`;
}
