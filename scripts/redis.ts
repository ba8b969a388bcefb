import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { freePort } from "./free-port.ts";

/** A throwaway Redis on loopback, which saves nothing. */
export async function startRedis(): Promise<{ url: string; stop(): Promise<void> }> {
  const port = String(await freePort());
  const options = ["--bind", "127.0.0.1", "--port", port, "--save", ""];
  const redis = spawn("redis-server", options, { cwd: tmpdir() });
  const ended = once(redis, "close");

  let output = "";
  await new Promise<void>((resolve, reject) => {
    redis.stdout.on("data", (chunk: Buffer) => {
      output += chunk.toString();
      if (output.includes("Ready to accept connections")) resolve();
    });
    ended.then(() => reject(new Error(`redis-server ended at its start:\n${output}`)), reject);
  });
  return {
    url: `redis://127.0.0.1:${port}`,
    async stop() {
      redis.kill();
      await ended;
    },
  };
}
