import { execFile, type ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export async function residentMb({ pid }: ChildProcess): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)]);
  return Number(stdout) / 1024;
}

/** The most that the child holds until `work` ends, sampled ten times a second. */
export async function peakMb(child: ChildProcess, work: Promise<unknown>): Promise<number> {
  const ended = Promise.allSettled([work]);
  let peak = 0;
  for (let isLast = false; !isLast; peak = Math.max(peak, await residentMb(child))) {
    isLast = (await Promise.race([ended, sleep(100)])) !== undefined;
  }
  await work;
  return peak;
}
