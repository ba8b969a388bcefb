import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Builds the app for this run alone, so that neither `dist` nor another run is disturbed. */
export default async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-web-"));
  // Under Vitest's NODE_ENV, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: "production" };
  await promisify(execFile)("npx", ["vite", "build", "web", "--outDir", folder], { env });
  project.provide("buildFolder", folder);
  return () => rm(folder, { recursive: true });
}
