import { spawn } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../src/sandbox/free-port.ts";
import { type Daemon, onceReady } from "./daemon.ts";

/** A throwaway Redis on loopback, which saves nothing unless `settings` say so. */
export async function startRedis(settings: Record<string, string> = {}): Promise<Daemon> {
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-redis-"));
  const port = String(await freePort());
  const options = Object.entries({ bind: "127.0.0.1", port, save: "", ...settings }).flatMap(
    ([name, value]) => [`--${name}`, value],
  );
  const redis = spawn("redis-server", options, { cwd: folder });
  const url = `redis://127.0.0.1:${port}`;
  return onceReady(redis, { url, folder, readyText: "Ready to accept connections" });
}
