import { hash } from "node:crypto";
import type { FastifyBaseLogger } from "fastify";
import type { Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import { later, type Clock } from "../clock.ts";

export interface Tally {
  /** Hits in this window, this one included. */
  count: number;
  resetsAt: Date;
}

/** Past this many, the counter that has been idle the longest is forgotten. */
const MOST_COUNTERS = 50_000;

/** Counts hits in fixed windows: in Redis while it answers, else in this process. */
export class Counters {
  readonly #local = new LRUCache<string, Tally>({ max: MOST_COUNTERS });
  readonly #clock: Clock;
  readonly #redis: Redis | undefined;

  constructor(clock: Clock, redis?: Redis) {
    this.#clock = clock;
    this.#redis = redis;
  }

  /** A key's window opens with its first hit. Never rejects. */
  async hit(key: string, windowMs: number): Promise<Tally> {
    // A digest has one size whatever a caller sent, and puts no address in Redis as text.
    const name = `ledgerbell:limit:${hash("sha256", key, "base64url")}`;
    const tally = (await this.#hitShared(name, windowMs)) ?? this.#hitLocal(name, windowMs);
    // Redis's answer is kept too, so that an outage goes on from it and not from zero.
    this.#local.set(name, tally);
    return tally;
  }

  async #hitShared(name: string, windowMs: number): Promise<Tally | undefined> {
    if (this.#redis?.status !== "ready") return undefined;
    const replies = await this.#redis
      .multi()
      .set(name, 0, "PX", Math.ceil(windowMs), "NX")
      .incr(name)
      .pttl(name)
      .exec()
      .catch(() => null);
    const [, count, msLeft] = replies?.map(([, value]) => value) ?? [];
    if (typeof count !== "number" || typeof msLeft !== "number") return undefined;
    return { count, resetsAt: later(this.#clock(), msLeft) };
  }

  #hitLocal(name: string, windowMs: number): Tally {
    const now = this.#clock();
    const last = this.#local.get(name);
    return last && last.resetsAt.getTime() > now.getTime()
      ? { count: last.count + 1, resetsAt: last.resetsAt }
      : { count: 1, resetsAt: later(now, windowMs) };
  }
}

const LONGEST_SILENCE_MS = 250;

/** Connects in the background. While Redis is away, commands fail at once instead of waiting. */
export async function connectRedis(url: string, log: FastifyBaseLogger): Promise<Redis> {
  const { Redis } = await import("ioredis");
  const redis = new Redis(url, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    // Dropping a silent connection makes a Redis that hangs cost one wait, not one a request.
    socketTimeout: LONGEST_SILENCE_MS,
    disconnectTimeout: LONGEST_SILENCE_MS,
  });

  let isDown = false;
  redis.on("error", (error) => {
    if (!isDown) log.warn({ err: error }, "Redis is down; each process counts requests by itself");
    isDown = true;
  });
  redis.on("ready", () => {
    if (isDown) log.info("Redis is back");
    isDown = false;
  });
  return redis;
}
