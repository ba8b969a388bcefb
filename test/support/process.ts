import { spawn } from "node:child_process";
import { once } from "node:events";
import { inject, onTestFinished } from "vitest";
import { httpClient } from "./api-client.ts";

/** The real command, with only `environment` set, in `DATA_DIR` so that it finds no stray `.env`. */
export function runCommand(args: string[], environment, cwd = environment.DATA_DIR) {
  const child = spawn(process.execPath, [inject("command"), ...args], { env: environment, cwd });
  const command = {
    child,
    output: "",
    ended: once(child, "close").then(([code]) => ({ code, output: command.output })),
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => (command.output += chunk));
  }
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await command.ended;
  });
  return command;
}

export async function startServer(environment, args: string[] = [], cwd?: string) {
  const command = runCommand(["serve", ...args], environment, cwd);
  while (!command.output.includes('"ready"')) {
    const ended = await Promise.race([
      command.ended,
      once(command.child.stdout, "data").then(() => null),
    ]);
    if (ended) throw new Error(`The server ended at its start: ${ended.output.slice(-2000)}`);
  }
  const url = /"url":"([^"]+)"/.exec(command.output)?.[1];
  return Object.assign(command, httpClient(url), { url });
}
