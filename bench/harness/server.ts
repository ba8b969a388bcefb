import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export async function untilListening(server: ChildProcess, port: number): Promise<void> {
  for (let tries = 0; tries < 600 && server.exitCode === null; tries++) {
    if (await fetch(`http://127.0.0.1:${port}/api/v1/health`).catch(() => undefined)) return;
    await sleep(100);
  }
  throw new Error("The server did not start.");
}
