import { expect, it } from "vitest";
import { hasBlockedWord } from "../../web/overlay/blocked-words.ts";
import { readOptions, writeOptions } from "../../web/overlay/options.ts";
import { enqueue, nextIn } from "../../web/overlay/queue.ts";

const BLOCKED = ["ass", "Buy Now", "spam", "💩", "笨蛋"];

it.each([
  "SPAM!",
  "spám",
  "ｓｐａｍ",
  "sp\u200bam",
  "spam.example",
  "buy\n now",
  "hi💩",
  "你是笨蛋",
])("blocks %j", (message) => expect(hasBlockedWord(message, BLOCKED)).toBe(true));

it.each(["That bass line", "buy it now", "", "❤️"])("lets %j through", (message) => {
  expect(hasBlockedWord(message, BLOCKED)).toBe(false);
});

it("reads back the link that it wrote", () => {
  const options = {
    minimum: 11_250_000n,
    blocked: ["a&b", "buy now"],
    seconds: 3,
    position: "bottom",
  };
  expect(readOptions(writeOptions(options))).toEqual(options);
});

it("splits blocked words however they were listed", () => {
  expect(readOptions("?block=a;b，c、 d e%0D%0Af").blocked).toEqual(["a", "b", "c", "d e", "f"]);
});

it("keeps the defaults in place of values that make no sense", () => {
  expect(writeOptions(readOptions("?min=lots&seconds=-1&position=left&block=,"))).toBe("");
});

it("keeps a bounded queue under a flood, loses no amount, and plays the largest first", () => {
  const amounts = [...Array(10_000).fill(1_000_000n), 5_000_000_000n];
  const alerts = amounts.map((amount) => ({ kind: "tip", amountRaw: String(amount) }));
  const queue = alerts.reduce(enqueue, []);
  expect(queue).toHaveLength(51);
  expect(nextIn(queue)).toBe(alerts.at(-1));
  expect(queue.reduce((sum, { amountRaw }) => sum + BigInt(amountRaw), 0n)).toBe(15_000_000_000n);
});
