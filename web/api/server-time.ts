/** The header has whole seconds and takes time to arrive, so a small difference means nothing. */
const TOLERANCE_MS = 30_000;

let ahead = 0;

export function hearTime({ headers }: Response): void {
  const difference = Date.parse(headers.get("date") ?? "") - Date.now();
  ahead = Math.abs(difference) > TOLERANCE_MS ? difference : 0;
}

/** `Date.now()` by the server's clock. A visitor's may be wrong, and the sandbox's can be moved. */
export function serverNow(): number {
  return Date.now() + ahead;
}
