import fc from "fast-check";
import { expect, it } from "vitest";
import { money } from "../../src/platform/words.ts";
import { amountIn, parseAmount } from "../../web/money/amount.ts";
import { bpsIn, divide } from "../../web/money/splits.ts";
import { bytesLeft, cleanMessage } from "../../web/tip/message.ts";

it.each([
  ["$2.50", ["2.5", "2,50", "$2.50", " $ 2,5 ", "2.50 usdc", "2,50$", "２．５０", "002.5000"]],
  ["$0.125", ["0.125", "0,125", ".125", ",125"]],
  ["$1,000.00", ["1000", "1000.", "1 000", "1\u202f000", "1'000", "1,000.00", "1.000,00"]],
  ["$1,234,567.00", ["1,234,567", "1.234.567"]],
  ["$1,234.567", ["1234,567", "1,234.567"]],
  ["$0.0000001", ["0.0000001"]],
])("reads %s however it is typed", (shown, texts) => {
  expect(texts.map((text) => money(amountIn(text)))).toEqual(texts.map(() => shown));
});

it.each([
  ["1,000", "$1,000.00", "$1.00"],
  ["$2.500", "$2,500.00", "$2.50"],
  ["12,345", "$12,345.00", "$12.345"],
])("questions %s, offering two readings that are clear", (text, ...shown) => {
  const { kind, readings } = parseAmount(text);
  expect(kind).toBe("ambiguous");
  expect(readings.map((reading) => money(amountIn(reading)))).toEqual(shown);
});

it.each([
  "0",
  "-5",
  "1e3",
  "five",
  "€5",
  ".",
  "1 5",
  "1,2,3",
  "1,000,5",
  "0.00000001",
  "1".repeat(13),
])("refuses %s", (text) => expect(parseAmount(text).kind).toBe("invalid"));

it("never reads an amount that it showed as another", () => {
  const property = fc.property(fc.bigInt(1n, 2n ** 63n - 1n), (raw) => {
    const parsed = parseAmount(money(raw));
    expect(parsed.raw ?? amountIn(parsed.readings[1])).toBe(raw);
  });
  fc.assert(property, { seed: 1, numRuns: 1000, examples: [[11_250_000n]] });
});

it("gives the last recipient what rounding leaves", () => {
  const splits = [7000, 3000].map((bps) => ({ to: "G", bps }));
  expect(divide(9999n, splits).map(({ share }) => share)).toEqual([6999n, 3000n]);
});

it("reads a percentage to the basis point", () => {
  expect(["12,5 %", "0.01", "100", "33.33"].map(bpsIn)).toEqual([1250, 1, 10_000, 3333]);
  expect(["", "0", "100.01", "1.234", "-1"].filter(bpsIn)).toEqual([]);
});

it("counts the bytes of the message that will be sent", () => {
  expect(cleanMessage(" a\tb\r\nc\ud800 ")).toBe("a b\nc\ufffd");
  expect(bytesLeft(" é🎸 ")).toBe(274);
});
