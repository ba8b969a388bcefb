const DAY = 86_400;
const UNITS = [
  ["month", 30 * DAY],
  ["week", 7 * DAY],
  ["day", DAY],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** The contract counts ledgers, so a month in seconds is never quite a month. */
const TOLERANCE = 0.02;

/** "every month", "every 2 weeks". */
export function every(seconds: number): string {
  for (const [unit, size] of UNITS) {
    const count = Math.round(seconds / size);
    if (Math.abs(count * size - seconds) > seconds * TOLERANCE) continue;
    return count === 1 ? `every ${unit}` : `every ${count} ${unit}s`;
  }
  return `every ${seconds} seconds`;
}

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** For a time that is reckoned from ledgers, which may be hours off. */
export function aboutDay(time: string): string {
  return `around ${days.format(new Date(time))}`;
}
