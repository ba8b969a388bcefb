import { formatAmount } from "../../src/platform/amount.ts";
import { amountIn } from "../money/amount.ts";

const POSITIONS = ["top", "center", "bottom"] as const;
export const DEFAULT_SECONDS = 8;
const MOST_SECONDS = 60;

export interface OverlayOptions {
  minimum: bigint;
  blocked: string[];
  seconds: number;
  position: (typeof POSITIONS)[number];
}

export function wordsIn(list: string): string[] {
  return list
    .split(/[,;，、\n]/)
    .map((word) => word.trim())
    .filter(Boolean);
}

/** Nobody watches the page load, so a value that makes no sense gives way to the default. */
export function readOptions(search: string): OverlayOptions {
  const query = new URLSearchParams(search);
  const seconds = Number(query.get("seconds"));
  // A link's point is always a decimal point, and a further 0 keeps `1.125` from looking grouped.
  const minimum = (query.get("min") ?? "").replace(/^\d+\.\d{3}$/, "$&0");
  return {
    minimum: amountIn(minimum) ?? 0n,
    blocked: wordsIn(query.get("block") ?? ""),
    seconds: seconds >= 1 ? Math.min(seconds, MOST_SECONDS) : DEFAULT_SECONDS,
    position: POSITIONS.find((position) => position === query.get("position")) ?? "top",
  };
}

export function writeOptions(options: OverlayOptions): string {
  const { minimum, blocked, seconds, position } = options;
  const query = new URLSearchParams();
  if (minimum > 0n) query.set("min", formatAmount(minimum, 7));
  if (blocked.length > 0) query.set("block", blocked.join(","));
  if (seconds !== DEFAULT_SECONDS) query.set("seconds", String(seconds));
  if (position !== "top") query.set("position", position);
  return query.size > 0 ? `?${query.toString()}` : "";
}
