import { expect, test } from "vitest";
import { formatAmount } from "../../src/platform/amount.ts";

test.each([
  [25_000_000n, 7, "2.50"],
  [50_000n, 7, "0.005"],
  [1n, 7, "0.0000001"],
  [0n, 7, "0.00"],
  [-1_500_000n, 6, "-1.50"],
  [100n, 0, "100.00"],
  [2n ** 127n - 1n, 7, "17014118346046923173168730371588.4105727"],
])("%i at %i decimals reads %s", (amount, decimals, text) => {
  expect(formatAmount(amount, decimals)).toBe(text);
});
