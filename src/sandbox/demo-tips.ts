import { randomInt } from "node:crypto";
import { type Cast, JAR_ID } from "./cast.ts";
import type { Tip } from "./chain/tip-splitter.ts";

const AMOUNTS = [10_000_000n, 20_000_000n, 30_000_000n, 50_000_000n, 100_000_000n, 250_000_000n];
const MESSAGES = [
  "Great set tonight!",
  "For the next album",
  "Coffee is on me ☕",
  "That bass line, though",
  "Obrigado pela música",
  "Play it again",
];

export type DemoTip = Tip & { from: string; message: string };

export function someTip({ supporters }: Cast): DemoTip {
  return { from: pick(supporters), jarId: JAR_ID, amount: pick(AMOUNTS), message: pick(MESSAGES) };
}

function pick<Item>(items: Item[]): Item {
  return items[randomInt(items.length)] as Item;
}
