const LEAST = 1;
const MOST = 512;
const GROWTH = 1.5;
/** Fewer responses than this say too little of an endpoint's speed. */
const SHORTEST_ROUND = 4;
/** Responses that differ by this much are equally quick. */
const NOISE_MS = 5;
const TOLERATED_FAILURES = 0.1;
/** Sends are leased this far ahead, so that an endpoint does not wait for the database. */
const PREFETCH_MS = 100;
const MOST_ROUNDS_PREFETCHED = 7;

/**
 * How many requests an endpoint gets at once, judged anew after each round of responses. The limit
 * grows while the endpoint responds as quickly as ever, and shrinks when it slows down or fails.
 */
export class AdaptiveConcurrency {
  limit = LEAST;
  /** The limit, and those that should be at hand to follow. */
  leases = SHORTEST_ROUND;
  #usualMs = Infinity;
  #round = { responses: 0, failures: 0, totalMs: 0, wasLimited: false };

  /** `unfinished` counts the endpoint's sends that are in flight or wait for a turn. */
  observe(durationMs: number, succeeded: boolean, unfinished: number): void {
    const round = this.#round;
    round.responses += 1;
    round.totalMs += durationMs;
    if (!succeeded) round.failures += 1;
    if (unfinished > this.limit) round.wasLimited = true;
    if (round.responses < Math.max(this.limit, SHORTEST_ROUND)) return;

    const meanMs = round.totalMs / round.responses;
    // At the least limit, an endpoint that is slow is not slow because of us.
    this.#usualMs = this.limit === LEAST ? meanMs : Math.min(this.#usualMs, meanMs);
    const slowdown = (meanMs - NOISE_MS) / this.#usualMs;
    if (round.failures > round.responses * TOLERATED_FAILURES) this.limit = this.#scaled(1 / 2);
    else if (slowdown > 2) this.limit = this.#scaled(1 / GROWTH);
    else if (slowdown < 1.25 && round.wasLimited) {
      this.limit += takeSpareConnections(this.#scaled(GROWTH) - this.limit);
    }

    const roundsAhead = Math.min(PREFETCH_MS / meanMs, MOST_ROUNDS_PREFETCHED);
    this.leases = this.limit + Math.ceil(this.limit * roundsAhead);
    this.#round = { responses: 0, failures: 0, totalMs: 0, wasLimited: false };
  }

  #scaled(factor: number): number {
    return Math.min(Math.max(Math.round(this.limit * factor), LEAST), MOST);
  }
}

const BUSY_FROM = 0.85;
const SAMPLE_MS = 100;
/** About what a TLS handshake costs this process. It is as much as forty requests. */
const HANDSHAKE_MS = 2;
let sampleStart = performance.eventLoopUtilization();
let spare = SAMPLE_MS / HANDSHAKE_MS;

/**
 * Returns how many of the `wanted` connections the process has the idle time to open. All endpoints
 * draw on the same time, or a hundred would grow at once, far past what it can keep busy.
 */
export function takeSpareConnections(wanted: number): number {
  const { idle, active, utilization } = performance.eventLoopUtilization(sampleStart);
  if (idle + active >= SAMPLE_MS) {
    sampleStart = performance.eventLoopUtilization();
    spare = Math.ceil((Math.max(BUSY_FROM - utilization, 0) * SAMPLE_MS) / HANDSHAKE_MS);
  }
  const taken = Math.min(wanted, spare);
  spare -= taken;
  return taken;
}
