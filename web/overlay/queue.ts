import type { Tip } from "./arrivals.ts";

/** A cent. Below it, a tip that has to wait is only counted. */
const DUST = 100_000n;
/** In a longer line the largest tip goes first, so that many small ones bury nothing. */
const MOST_IN_ORDER = 5;
const MOST_WAITING = 50;

export type Alert =
  | ({ kind: "tip" } & Tip)
  | { kind: "test"; amountRaw: string; message: string }
  | { kind: "rest"; amountRaw: string; tips: number };

/** What waits to go on air. It is plain data, so that it can be saved. */
export type Queue = Alert[];

const amountOf = ({ amountRaw }: Alert) => BigInt(amountRaw);

export function enqueue(queue: Queue, alert: Alert): Queue {
  if (queue.length > 0 && amountOf(alert) < DUST) return countWithRest(queue, alert);
  const longer = [...queue, alert];
  const single = longer.filter(({ kind }) => kind !== "rest");
  if (single.length <= MOST_WAITING) return longer;
  const smallest = single.reduce((one, other) => (amountOf(one) < amountOf(other) ? one : other));
  return countWithRest(without(longer, smallest), smallest);
}

export function nextIn(queue: Queue): Alert | undefined {
  const single = queue.filter(({ kind }) => kind !== "rest");
  if (single.length <= MOST_IN_ORDER) return single[0] ?? queue[0];
  return single.reduce((one, other) => (amountOf(other) > amountOf(one) ? other : one));
}

export function without(queue: Queue, alert: Alert | undefined): Queue {
  return queue.filter((each) => each !== alert);
}

/** The tips that get no alert of their own share one, which plays last. */
function countWithRest(queue: Queue, alert: Alert): Queue {
  const rest = queue.find((each) => each.kind === "rest");
  const amountRaw = String(amountOf(alert) + (rest ? amountOf(rest) : 0n));
  return [...without(queue, rest), { kind: "rest", amountRaw, tips: (rest?.tips ?? 0) + 1 }];
}
