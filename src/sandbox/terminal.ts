import { inspect } from "node:util";
import type { ReceivedWebhook } from "./inbox.ts";

/** Text from the chain may hold escape codes, which a terminal would obey. */
export function quoted(text: string): string {
  return inspect(text, { breakLength: Infinity, maxStringLength: 280 });
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function verdict({ verified, signatures }: ReceivedWebhook): string {
  if (verified) return "both signatures verified";
  const wrong = Object.entries(signatures).filter(([, valid]) => !valid);
  return `wrong signature (${wrong.map(([name]) => name).join(", ")})`;
}

export function show(kind: string, text: string): void {
  console.log(`${new Date().toTimeString().slice(0, 8)}  ${kind.padEnd(7)}  ${text}`);
}
