import { LRUCache } from "lru-cache";
import { SECOND, type Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Counters } from "../../platform/http/counters.ts";

export interface LimitStatus {
  most: number;
  /** Negative if this request is over the budget. */
  left: number;
  /** When the budget next grows, in Unix seconds. */
  reset: number;
}

/** Past this many, the key that has been idle the longest is left to its fixed window. */
const MOST_SLIDING_KEYS = 10_000;

/** Counts requests per `RATE_LIMIT_WINDOW_MS`. A process has one, for all its routes. */
export class Budgets {
  readonly #clock: Clock;
  readonly #windowMs: number;
  /** When each request that still counts will stop counting, earliest first. */
  readonly #expiries = new LRUCache<string, number[]>({ max: MOST_SLIDING_KEYS });

  constructor({ clock, settings }: { clock: Clock; settings: Settings }) {
    this.#clock = clock;
    this.#windowMs = settings.RATE_LIMIT_WINDOW_MS;
  }

  async spendFixed(counters: Counters, key: string, most: number): Promise<LimitStatus> {
    const { count, resetsAt } = await counters.hit(`invoices:${key}`, this.#windowMs);
    return { most, left: most - count, reset: Math.ceil(resetsAt.getTime() / SECOND) };
  }

  /** The window slides in this process. The fixed one is tighter only through other processes. */
  async spendSliding(counters: Counters, key: string, most: number): Promise<LimitStatus> {
    const now = this.#clock().getTime();
    const expiries = this.#expiries.get(key) ?? [];
    while ((expiries[0] ?? Infinity) <= now) expiries.shift();
    const left = most - expiries.length - 1;
    const own = { most, left, reset: Math.ceil((expiries[0] ?? now + this.#windowMs) / SECOND) };
    if (left < 0) return own;

    expiries.push(now + this.#windowMs);
    this.#expiries.set(key, expiries);
    return tighter(own, await this.spendFixed(counters, key, most));
  }
}

export function tighter(first: LimitStatus, second: LimitStatus): LimitStatus {
  return second.left < first.left ? second : first;
}
