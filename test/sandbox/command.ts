import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";

async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-test-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Saves text as it is and anything else as JSON, and answers the file's path. */
export async function saved(content) {
  const file = join(await scratchFolder(), "events.json");
  await writeFile(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

/** Closes the open ledger and answers every event so far, as `getEvents` serves them. */
export function eventsOf(chain) {
  chain.closeLedger();
  return [...chain.history.eventsAfter("")];
}

/** The real command, with a temporary folder of its own. */
export async function ledgerbell(args, environment = {}) {
  const folder = await scratchFolder();
  const child = spawn(process.execPath, [inject("command"), ...args], {
    env: { TMPDIR: folder, ...environment },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  const dataFolders = async () =>
    (await readdir(folder)).filter((name) => name.includes("sandbox"));
  return { child, output, ended, dataFolders };
}
