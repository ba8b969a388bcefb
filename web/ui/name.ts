/** As wallets show it. */
export function shortAddress(address: string): string {
  return `${address.slice(0, 4)}…${address.slice(-4)}`;
}

/** Basis points, as `12.5%`. */
export function percent(bps: number): string {
  return `${bps / 100}%`;
}

export function figure(number: number): string {
  return number.toLocaleString("en");
}

/** As in `1 tip` and `1,204 tips`. */
export function count(number: number, one: string, many = `${one}s`): string {
  return `${figure(number)} ${number === 1 ? one : many}`;
}

export function nameOf(creator: { displayName: string | null; slug: string }): string {
  return creator.displayName ?? `@${creator.slug}`;
}
