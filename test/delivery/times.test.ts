import { expect, it } from "vitest";
import { endOfQuiet, nextDigestTime } from "../../src/delivery/preferences/times.ts";

it.each([
  ["at 00:30", 0, 6, "UTC", "2027-01-05T00:30Z", "2027-01-05T06:00Z"],
  ["at their first minute", 22, 7, "UTC", "2027-01-05T22:00Z", "2027-01-06T07:00Z"],
  ["at their end", 22, 7, "UTC", "2027-01-06T07:00Z", undefined],
  ["of no length", 3, 3, "UTC", "2027-01-06T03:30Z", undefined],
  ["in a half-hour zone", 0, 6, "Asia/Kolkata", "2027-01-05T19:00:20Z", "2027-01-06T00:30Z"],
  ["on a short night", 0, 6, "America/New_York", "2027-03-14T05:30Z", "2027-03-14T10:00Z"],
  [
    "that end in the missing hour",
    0,
    2,
    "America/New_York",
    "2027-03-14T05:30Z",
    "2027-03-14T07:00Z",
  ],
  ["on a long night", 0, 6, "America/New_York", "2027-11-07T04:30Z", "2027-11-07T11:00Z"],
  [
    "that end in the repeated hour",
    0,
    1,
    "America/New_York",
    "2027-11-07T04:30Z",
    "2027-11-07T05:00Z",
  ],
])("quiet hours %s", (_name, startHour, endHour, timezone, now, end) => {
  expect(endOfQuiet({ startHour, endHour, timezone }, new Date(now))).toEqual(end && new Date(end));
});

it.each([
  ["daily", "2027-01-05T07:59Z", "2027-01-05T08:00Z"],
  ["daily", "2027-01-05T08:00Z", "2027-01-06T08:00Z"],
  ["weekly", "2027-01-04T07:59Z", "2027-01-04T08:00Z"],
  ["weekly", "2027-01-04T08:00Z", "2027-01-11T08:00Z"],
])("the %s digest after %s is at %s", (frequency, now, next) => {
  expect(nextDigestTime(frequency, new Date(now))).toEqual(new Date(next));
});
