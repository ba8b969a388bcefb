import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { DAY, MINUTE, SECOND } from "../platform/clock.ts";
import { timestamp } from "../platform/http/fields.ts";
import type { Job } from "../platform/loop.ts";
import type { DemoStage } from "./stage.ts";

const POLL_INTERVAL = 50;
/** After this long, time moves on although the product is still busy. */
const PATIENCE = 15 * SECOND;
/** A step is at least this share of the time passed, so a thousand retries take few steps. */
const LEAST_STEP_SHARE = 0.05;

const indexerHealth = z.object({ cursorLedger: z.number() });
const collectorHealth = z.object({ backlog: z.number(), problem: z.string().nullable() });
const queue = z.object({
  channels: z.array(
    z.object({
      ready: z.number(),
      oldestDueAt: timestamp.nullable(),
      nextDueAt: timestamp.nullable(),
    }),
  ),
});

/**
 * Loops wait in real time, and would sleep through a jump. Call this before they start. It returns
 * a function that wakes them, and resolves once those that nothing else wakes have no work left.
 */
export function jobRunner(jobs: Job[]): () => Promise<void> {
  const runners = jobs.map((job) => {
    const [attach, runOnce] = [job.attach?.bind(job), job.runOnce.bind(job)];
    const runs = new EventEmitter().setMaxListeners(0);
    let wake: (() => void) | undefined;
    let wakes = 0;
    job.attach = (given) => {
      wake = given;
      attach?.(given);
    };
    job.runOnce = async (stopping) => {
      const wakesBefore = wakes;
      const wait = await runOnce(stopping);
      if (wait > 0 && wakes === wakesBefore) runs.emit("idle");
      return wait;
    };
    return async () => {
      wakes += 1;
      wake?.();
      if (!attach) await once(runs, "idle", { signal: AbortSignal.timeout(PATIENCE) });
    };
  });
  return async () => {
    await Promise.allSettled(runners.map((run) => run()));
  };
}

/**
 * Stops at each retry and digest. It stops each day too, since the collector takes one charge after
 * a jump however many it spans, and a reminder is no longer sent once its invoice is overdue.
 */
export async function passTime(
  stage: DemoStage,
  milliseconds: number,
  stopping: AbortSignal,
): Promise<void> {
  await catchUp(stage, stopping);
  for (let passed = 0; passed < milliseconds && !stopping.aborted;) {
    const now = stage.chain.clock().getTime();
    const waits = (await channelsOf(stage)).map(({ nextDueAt }) =>
      nextDueAt ? nextDueAt.getTime() - now : Infinity,
    );
    const wanted = Math.max(Math.min(...waits), MINUTE, Math.round(passed * LEAST_STEP_SHARE));
    const step = Math.min(wanted, DAY, milliseconds - passed);
    stage.chain.passTime(step);
    passed += step;
    await catchUp(stage, stopping);
  }
}

/** Waits until the product has read the chain as it is now, and has done what was due. */
export async function catchUp(stage: DemoStage, stopping: AbortSignal): Promise<void> {
  const { api, chain, runJobs } = stage;
  const head = chain.latestLedger;
  const cursor = async () => (await api.get("/health/indexer", indexerHealth)).cursorLedger;
  // However slow the machine, the wait goes on for as long as the follower gets further.
  for (let before = -1, at = await cursor(); at < head && at > before; at = await cursor()) {
    before = at;
    await until(async () => (await cursor()) >= head, stage, stopping);
  }
  // Reminders and expiry wait for the followers, so they may have passed up their last run.
  await runJobs();
  await until(() => isIdle(stage), stage, stopping);
}

async function channelsOf({ api, cast }: DemoStage): Promise<z.output<typeof queue>["channels"]> {
  return (await api.at("/api/admin", cast.adminToken).get("/deliveries/queue", queue)).channels;
}

/** A jump would end the lease of a delivery that is under way, which would then arrive twice. */
async function isIdle(stage: DemoStage): Promise<boolean> {
  const { backlog, problem } = await stage.api.get("/health/collector", collectorHealth);
  if (backlog > 0 && problem === null) return false;
  return (await channelsOf(stage)).every(({ ready, oldestDueAt }) => ready === 0 && !oldestDueAt);
}

async function until(
  isDone: () => Promise<boolean>,
  { runJobs }: DemoStage,
  stopping: AbortSignal,
): Promise<void> {
  const patience = AbortSignal.timeout(PATIENCE);
  while (!stopping.aborted && !patience.aborted && !(await isDone())) {
    await runJobs();
    await sleep(POLL_INTERVAL);
  }
}
