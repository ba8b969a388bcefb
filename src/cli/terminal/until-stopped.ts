import type { Log } from "../../platform/log.ts";
import { startLoop, type Job } from "../../platform/loop.ts";

/** Resolves at the first SIGTERM or SIGINT. Call it before starting what has to be closed. */
export function untilStopped(): Promise<void> {
  // The listeners stay: under npm, Ctrl-C arrives twice, from the terminal and forwarded.
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve());
  });
}

export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void untilStopped().then(() => stopping.abort());
  return stopping.signal;
}

/** Runs the job, with the usual backoff after a failure, until it asks to wait or Ctrl-C comes. */
export async function runUntilIdle(job: Job, log: Log): Promise<void> {
  let onIdle: () => void;
  const idle = new Promise<void>((resolve) => (onIdle = resolve));
  const watched: Job = {
    name: job.name,
    async runOnce(signal) {
      const wait = await job.runOnce(signal);
      if (wait > 0) onIdle();
      return wait;
    },
    finish: async () => job.finish?.(),
  };
  const loop = startLoop(watched, log);
  const interrupted = await Promise.race([idle.then(() => false), untilStopped().then(() => true)]);
  await loop.stop();
  if (interrupted) process.exitCode = 1;
}
