import { setImmediate as nextTurn } from "node:timers/promises";
import { SECOND } from "./clock.ts";
import type { Log } from "./log.ts";
import { messageOf } from "./operator-error.ts";

/** Background work. Tests call `runOnce` themselves; the product hands it to `startLoop`. */
export interface Job {
  readonly name: string;
  /** Does one bounded piece of work and returns how many milliseconds to wait before the next. */
  runOnce(stopping: AbortSignal): Promise<number>;
  /** Receives the loop's `wake`, for a job that learns of new work by itself. */
  attach?(wake: () => void): void;
  /** Finishes or hands back whatever outlives a run. Called once, after the last run. */
  finish?(): Promise<void>;
}

export interface Loop {
  stop(): Promise<void>;
}

const FIRST_BACKOFF = 100;
const LONGEST_BACKOFF = 10 * SECOND;

export function startLoop(job: Job, parentLog: Log): Loop {
  const log = parentLog.child({ job: job.name });
  const stopping = new AbortController();
  let wakes = 0;
  let failures = 0;
  let interrupt: (() => void) | undefined;

  async function run(): Promise<number> {
    const wakesBefore = wakes;
    try {
      const wait = await job.runOnce(stopping.signal);
      if (failures > 0) log.info({ failures }, "working again");
      failures = 0;
      return wakes === wakesBefore ? wait : 0;
    } catch (error) {
      failures += 1;
      // Powers of two: a long outage stays visible without flooding the log.
      if (!stopping.signal.aborted && Number.isInteger(Math.log2(failures))) {
        log.warn({ failures }, messageOf(error));
      }
      return Math.min(FIRST_BACKOFF * 2 ** (failures - 1), LONGEST_BACKOFF);
    }
  }

  function pause(milliseconds: number): Promise<void> {
    // A run may never yield to the event loop, so even a zero wait has to.
    if (milliseconds <= 0 || stopping.signal.aborted) return nextTurn();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      interrupt = () => {
        // Node reports each further resolve of a settled promise, at a cost that shows per delivery.
        interrupt = undefined;
        clearTimeout(timer);
        resolve();
      };
    });
  }

  // A wake cuts the wait short, or skips the next one if a run is under way, but ends no backoff.
  job.attach?.(() => {
    wakes += 1;
    if (failures === 0) interrupt?.();
  });

  const ended = (async () => {
    await pause(0);
    while (!stopping.signal.aborted) await pause(await run());
    await job.finish?.().catch((error: unknown) => log.warn(messageOf(error)));
  })();

  return {
    async stop() {
      stopping.abort();
      interrupt?.();
      await ended;
    },
  };
}
