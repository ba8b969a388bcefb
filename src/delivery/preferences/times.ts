import { DateTime } from "luxon";

export const FREQUENCIES = ["realtime", "daily", "weekly"] as const;

export type Frequency = (typeof FREQUENCIES)[number];

/** From `startHour` up to `endHour`, over midnight if need be. Equal hours mean never. */
export interface QuietHours {
  startHour: number;
  endHour: number;
  timezone: string;
}

const DIGEST_HOUR_UTC = 8;

/** When the quiet that `now` falls in ends, if it falls in one. */
export function endOfQuiet(quiet: QuietHours, now: Date): Date | undefined {
  const sinceStart = (hour: number): number => (hour - quiet.startHour + 24) % 24;
  const isQuiet = ({ hour }: DateTime): boolean => sinceStart(hour) < sinceStart(quiet.endHour);

  let time = DateTime.fromJSDate(now, { zone: quiet.timezone });
  if (!isQuiet(time)) return undefined;
  // Real hours, one by one: on a daylight-saving night the end hour can be missing, or come twice.
  while (isQuiet(time)) time = time.plus({ minutes: 60 - time.minute });
  return time.startOf("minute").toJSDate();
}

/** Daily digests go at 08:00 UTC, and weekly ones at that time on Monday. */
export function nextDigestTime(frequency: Frequency, now: Date): Date | undefined {
  if (frequency === "realtime") return undefined;
  const period = frequency === "daily" ? "day" : "week";
  return DateTime.fromJSDate(now, { zone: "utc" })
    .minus({ hours: DIGEST_HOUR_UTC })
    .startOf(period)
    .plus({ [period]: 1, hours: DIGEST_HOUR_UTC })
    .toJSDate();
}
