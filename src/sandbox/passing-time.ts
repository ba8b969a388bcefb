import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { DAY, SECOND } from "../platform/clock.ts";
import type { Job } from "../platform/loop.ts";
import type { DemoStage } from "./stage.ts";

const POLL_INTERVAL = 100;
/** After this long, time moves on although the product is still busy. */
const PATIENCE = 15 * SECOND;

const indexerHealth = z.object({ cursorLedger: z.number() });
const collectorHealth = z.object({ backlog: z.number(), problem: z.string().nullable() });
const queue = z.object({ channels: z.array(z.object({ ready: z.number() })) });

/**
 * Loops wait in real time, and would sleep through a jump. Call this before they start: it answers
 * a function that wakes those which nothing else wakes.
 */
export function alarmFor(jobs: Job[]): () => void {
  const wakes: (() => void)[] = [];
  for (const job of jobs) {
    if (!("attach" in job)) job.attach = (wake) => wakes.push(wake);
  }
  return () => wakes.forEach((wake) => wake());
}

/** A day at a time, since the collector takes one charge after a jump, however many it spans. */
export async function passTime(
  stage: DemoStage,
  milliseconds: number,
  stopping: AbortSignal,
): Promise<void> {
  for (let left = milliseconds; left > 0 && !stopping.aborted; left -= DAY) {
    await until(() => isIdle(stage), stage, stopping);
    stage.chain.passTime(Math.min(left, DAY));
  }
  await catchUp(stage, stopping);
}

/** Waits until the product has read the chain as it is now, and has done what was due. */
export async function catchUp(stage: DemoStage, stopping: AbortSignal): Promise<void> {
  const { api, chain } = stage;
  const head = chain.latestLedger;
  const cursor = async () => (await api.get("/health/indexer", indexerHealth)).cursorLedger;
  // However slow the machine, the wait goes on for as long as the follower gets further.
  for (let before = -1, at = await cursor(); at < head && at > before; at = await cursor()) {
    before = at;
    await until(async () => (await cursor()) >= head, stage, stopping);
  }
  await until(() => isIdle(stage), stage, stopping);
  stage.wake();
}

/** A jump would end the lease of a delivery that is under way, which would then arrive twice. */
async function isIdle({ api, cast }: DemoStage): Promise<boolean> {
  const { backlog, problem } = await api.get("/health/collector", collectorHealth);
  if (backlog > 0 && problem === null) return false;
  const admin = api.at("/api/admin", cast.adminToken);
  const { channels } = await admin.get("/deliveries/queue", queue);
  return channels.every(({ ready }) => ready === 0);
}

async function until(
  isDone: () => Promise<boolean>,
  { wake }: DemoStage,
  stopping: AbortSignal,
): Promise<void> {
  const patience = AbortSignal.timeout(PATIENCE);
  while (!stopping.aborted && !patience.aborted && !(await isDone())) {
    wake();
    await sleep(POLL_INTERVAL);
  }
}
