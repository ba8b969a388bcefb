import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../src/sandbox/free-port.ts";

/** A throwaway Redis on loopback, which saves nothing unless `settings` say so. */
export async function startRedis(
  settings: Record<string, string> = {},
): Promise<{ url: string; stop(): Promise<void> }> {
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-redis-"));
  const port = String(await freePort());
  const options = Object.entries({ bind: "127.0.0.1", port, save: "", ...settings }).flatMap(
    ([name, value]) => [`--${name}`, value],
  );
  const redis = spawn("redis-server", options, { cwd: folder });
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
      await rm(folder, { recursive: true, force: true });
    },
  };
}
