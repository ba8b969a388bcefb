import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../src/sandbox/free-port.ts";
import { MINUTE } from "../../src/platform/clock.ts";
import { everyLimitAt } from "../../src/platform/config/groups/limits.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { startChild, stopChild } from "./child.ts";
import { LEDGERBELL } from "./stage.ts";

export interface Started {
  server: ChildProcess;
  port: number;
  origin: string;
}

/** Answers once it is ready. Rate limits are counted as usual, but never reached. */
export async function startServer(
  environment: Environment,
  args = ["serve"],
  script = LEDGERBELL,
): Promise<Started> {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const settings = { ...environment, ...everyLimitAt(1_000_000_000), PORT: String(port) };
  const server = startChild(script, args, settings);
  const deadline = performance.now() + MINUTE;
  while (server.exitCode === null && performance.now() < deadline) {
    const answer = await fetch(`${origin}/api/v1/health/ready`).catch(() => undefined);
    if (answer?.ok) return { server, port, origin };
    await sleep(20);
  }
  await stopChild(server);
  throw new Error("The server did not start.");
}
