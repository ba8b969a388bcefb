import { expect, it } from "vitest";
import { every } from "../../web/money/period.ts";

const DAY = 86_400;

it.each([
  [30 * DAY, "every month"],
  [30 * DAY + 3, "every month"],
  [90 * DAY, "every 3 months"],
  [28 * DAY, "every 4 weeks"],
  [10 * DAY, "every 10 days"],
  [1.5 * DAY, "every 36 hours"],
  [120, "every 2 minutes"],
  [25, "every 25 seconds"],
])("words a period of %d seconds as %j", (seconds, words) => {
  expect(every(seconds)).toBe(words);
});
