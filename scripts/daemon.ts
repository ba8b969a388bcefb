import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { rm } from "node:fs/promises";

export interface Daemon {
  url: string;
  stop(): Promise<void>;
}

/** Waits until `child` has printed `readyText`. Stopping it deletes its folder too. */
export async function onceReady(
  child: ChildProcessWithoutNullStreams,
  { url, folder, readyText }: { url: string; folder: string; readyText: string },
): Promise<Daemon> {
  const ended = once(child, "close");
  let output = "";
  await new Promise<void>((resolve, reject) => {
    function read(chunk: Buffer): void {
      if (output.includes(readyText)) return;
      output += chunk.toString();
      if (output.includes(readyText)) resolve();
    }
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    ended.then(
      () => reject(new Error(`${child.spawnfile} ended at its start:\n${output}`)),
      reject,
    );
  });
  return {
    url,
    async stop() {
      child.kill();
      await ended;
      await rm(folder, { recursive: true, force: true });
    },
  };
}
