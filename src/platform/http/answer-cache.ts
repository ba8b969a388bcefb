import { setImmediate as nextTurn } from "node:timers/promises";
import type { FastifyReply } from "fastify";
import { LRUCache } from "lru-cache";
import { SECOND, type Clock } from "../clock.ts";

export interface CacheContext {
  clock: Clock;
  commitCount: () => number;
}

interface CacheOptions {
  /** Sent with each success. */
  headers?: Record<string, string>;
}

interface Held {
  body: Promise<Buffer>;
  /** These two are taken before the read, so a write that overtakes it leaves it stale. */
  version: number;
  readAt: number;
}

const LIFETIME = SECOND;
const MOST_ANSWERS = 2000;
const MOST_BYTES = 8 * 1024 * 1024;

/**
 * Holds the JSON answers of one route that tells every caller the same. Any transaction that this
 * process commits drops them at once; other writes show within a second. Errors are not held.
 */
export class AnswerCache {
  readonly #context: CacheContext;
  readonly #options: CacheOptions;
  readonly #held = new LRUCache<string, Held>({ max: MOST_ANSWERS, maxSize: MOST_BYTES });

  constructor(context: CacheContext, options: CacheOptions = {}) {
    this.#context = context;
    this.#options = options;
  }

  /**
   * What the handler returns. Requests with the same parameters, as the route's schema has cleaned
   * them, share one `read`.
   */
  async answer<Answer>(reply: FastifyReply, read: () => Promise<Answer>): Promise<Answer> {
    // Requests that arrive together are all read before any is answered. Returns then go out in a
    // burst, which wakes the proxy or client once; waking it for each adds about a third to a hit.
    await nextTurn();
    const { params, query, routeOptions } = reply.request;
    const key = JSON.stringify([params, routeOptions.schema?.querystring && query]);
    const body = await this.#bodyOf(key, async () =>
      Buffer.from(reply.serialize(await read()) as string),
    );
    reply.headers(this.#options.headers ?? {}).type("application/json; charset=utf-8");
    // Fastify sends a Buffer as it is. The type lets the route's schema check what `read` makes.
    return body as Answer;
  }

  async #bodyOf(key: string, read: () => Promise<Buffer>): Promise<Buffer> {
    const now = this.#context.clock().getTime();
    const version = this.#context.commitCount();
    const found = this.#held.get(key);
    // A clock that is set back must not lengthen an answer's life.
    if (found?.version === version && Math.abs(now - found.readAt) < LIFETIME) return found.body;

    const held = { body: read(), version, readAt: now };
    this.#held.set(key, held, { size: key.length });
    try {
      const { length } = await held.body;
      // A copy, because the size of a value that is set again is not updated.
      if (this.#held.peek(key) === held)
        this.#held.set(key, { ...held }, { size: key.length + length });
    } catch {
      if (this.#held.peek(key) === held) this.#held.delete(key);
    }
    return held.body;
  }
}
