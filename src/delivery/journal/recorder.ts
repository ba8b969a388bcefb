import { setTimeout as sleep } from "node:timers/promises";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Log } from "../../platform/log.ts";
import { messageOf } from "../../platform/operator-error.ts";
import type { Result } from "./next-step.ts";
import { settle, settleWithHealth } from "./settle.ts";

interface Parts {
  db: Db;
  clock: Clock;
  log: Log;
}

/** The longest that results wait for others to share their statement, and only under load. */
const LONGEST_LINGER_MS = 20;
const LINGER_MS_PER_RESULT = 1 / 4;
/** How long a claim lets results from before an outage go first, lest it send them again. */
const HEAD_START_MS = 250;
/** The SQLSTATE classes of a value that is refused. Another try would end the same way. */
const REFUSED = /^(22|23|54|P0)\w{3}$/;

/**
 * Records results in the background. Those that change an endpoint's health take locks and publish
 * notices, so they can be kept waiting. Plain successes are written apart, and never wait for them.
 */
export class Recorder {
  readonly #plain: Writer;
  readonly #withHealth: Writer;
  /** The endpoints with a result in `#withHealth`. Their successes must not overtake it. */
  readonly #troubled = new Set<number>();

  constructor(parts: Parts, onRecorded: () => void) {
    this.#plain = new Writer(parts, settle, onRecorded);
    this.#withHealth = new Writer(parts, settleWithHealth, onRecorded);
  }

  /** `toCome` is about how many more results are on their way. */
  add(results: Result[], toCome: number): void {
    if (this.#withHealth.isIdle && this.#troubled.size > 0) this.#troubled.clear();
    for (const result of results) {
      const { endpointId, failing } = result.claim;
      if (failing || result.step.state !== "delivered") this.#troubled.add(endpointId);
      (this.#troubled.has(endpointId) ? this.#withHealth : this.#plain).pending.push(result);
    }
    this.#plain.plan(toCome);
    this.#withHealth.plan(toCome);
  }

  /** Tries again what the database did not take. */
  async retry(): Promise<void> {
    const failed = [this.#plain, this.#withHealth].filter((writer) => writer.isStopped);
    if (failed.length === 0) return;
    await Promise.race([Promise.all(failed.map((writer) => writer.flush())), sleep(HEAD_START_MS)]);
  }

  /** Resolves once all is recorded. */
  async finish(): Promise<void> {
    const writers = [this.#plain, this.#withHealth];
    await Promise.all(writers.map((writer) => writer.finish()));
  }
}

/** Writes results one batch at a time, so batches are single rows when it is quiet. */
class Writer {
  pending: Result[] = [];
  readonly #parts: Parts;
  readonly #settle: typeof settle;
  readonly #onRecorded: () => void;
  #writing: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failure: Error | undefined;
  #toCome = 0;
  #lingerMs = 0;

  constructor(parts: Parts, write: typeof settle, onRecorded: () => void) {
    this.#parts = parts;
    this.#settle = write;
    this.#onRecorded = onRecorded;
  }

  get isIdle(): boolean {
    return this.pending.length === 0 && !this.#writing;
  }

  /** After a failure it keeps its results, and waits to be flushed. */
  get isStopped(): boolean {
    return this.#failure !== undefined && !this.#writing;
  }

  plan(toCome: number): void {
    this.#toCome = toCome;
    if (this.pending.length === 0 || this.#writing || this.#failure) return;
    if (this.pending.length >= toCome || this.#lingerMs < 1) void this.flush();
    else this.#timer ??= setTimeout(() => void this.flush(), this.#lingerMs);
  }

  /** Never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return (this.#writing ??= this.#writePending().then(() => {
      this.#writing = undefined;
      if (!this.#failure) this.#onRecorded();
      this.plan(this.#toCome);
    }));
  }

  async finish(): Promise<void> {
    await this.#writing;
    while (!this.isIdle) {
      await this.flush();
      if (this.#failure) throw this.#failure;
    }
  }

  async #writePending(): Promise<void> {
    const results = this.pending;
    this.pending = [];
    this.#lingerMs = Math.min(results.length * LINGER_MS_PER_RESULT, LONGEST_LINGER_MS);
    try {
      await this.#write(results);
      this.#failure = undefined;
    } catch (error) {
      if (!this.#failure) this.#parts.log.warn(`Cannot record attempts yet: ${messageOf(error)}`);
      this.#failure = error as Error;
      this.pending = results.concat(this.pending);
    }
  }

  /** Halves a batch that is refused, until the result at fault is alone and can be given up. */
  async #write(results: Result[], isGivenUp = false): Promise<void> {
    const { db, clock, log } = this.#parts;
    try {
      await this.#settle(db, results, clock());
    } catch (error) {
      const { code = "" } = error as { code?: string };
      if (!(error instanceof RangeError || REFUSED.test(code))) throw error;
      if (results.length > 1) {
        await this.#write(results.slice(0, results.length >> 1));
        await this.#write(results.slice(results.length >> 1));
      } else {
        log.error({ err: error }, "the result of a delivery cannot be recorded");
        if (!isGivenUp) await this.#write(results.map(givenUp), true);
      }
    }
  }
}

/** The same result with nothing in it that came from outside. A success stays one. */
function givenUp({ claim, step, attempt, logsEvents }: Result): Result {
  const response = "The response could not be recorded.";
  return {
    claim,
    logsEvents,
    step: step.state === "delivered" ? step : { state: "failed", reason: "permanent_error" },
    attempt: attempt && { ...attempt, verdict: { kind: "retry" }, statusCode: null, response },
  };
}
