import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Environment } from "../../src/platform/config/settings.ts";

/** Each contender gets a fresh process, so that none inherits another's warm code or garbage. */
export function startChild(script: URL, args: string[], env: Environment = {}): ChildProcess {
  const execArgv = script.pathname.endsWith(".ts") ? ["--import", "tsx"] : [];
  const profile = process.env.BENCH_PROFILE ? ["--cpu-prof"] : [];
  return fork(script, args, { env, execArgv: [...execArgv, ...profile] });
}

/** The child's next message. Rejects if it ends first. */
export function messageFrom<Message>(child: ChildProcess): Promise<Message> {
  return new Promise((resolve, reject) => {
    const ended = (code: number): void =>
      reject(new Error(`${child.spawnargs.join(" ")} ended: ${code}`));
    child.once("exit", ended).once("message", (message) => {
      child.off("exit", ended);
      resolve(message as Message);
    });
  });
}

/** Rejects if the child ends before `work` does. */
export function whileAlive<Result>(child: ChildProcess, work: Promise<Result>): Promise<Result> {
  return Promise.race([work, messageFrom<never>(child)]);
}

export async function stopChild(child: ChildProcess, signal?: NodeJS.Signals): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, "exit");
}
