import { useSyncExternalStore } from "react";
import { serverNow } from "../api/server-time.ts";

const MINUTE = 60_000;
const UNITS = [
  ["year", 365 * 24 * 60],
  ["month", 30 * 24 * 60],
  ["day", 24 * 60],
  ["hour", 60],
  ["minute", 1],
] as const;

const relative = new Intl.RelativeTimeFormat("en");
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function everyMinute(tick: () => void) {
  const timer = setInterval(tick, MINUTE);
  return () => clearInterval(timer);
}

function fromNow(time: string): string {
  const minutes = (Date.parse(time) - serverNow()) / MINUTE;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(minutes) >= size) ?? [];
  if (unit) return relative.format(Math.trunc(minutes / size), unit);
  return minutes > 0.1 ? "in under a minute" : "just now";
}

export function dateTime(time: string): string {
  return absolute.format(new Date(time));
}

/** "5 minutes ago" or "in 2 days", kept current. */
export function Time({ at }: { at: string }) {
  const text = useSyncExternalStore(everyMinute, () => fromNow(at));
  return (
    <time dateTime={at} title={dateTime(at)}>
      {text}
    </time>
  );
}
