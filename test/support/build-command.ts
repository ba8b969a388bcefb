import { mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "vite";

/** Compiles the command once for the run. Through tsx, every process would pay for that. */
export default async function setup(project) {
  const root = await mkdtemp(join(tmpdir(), "ledgerbell-command-"));
  for (const name of ["package.json", "node_modules"]) {
    await symlink(resolve(name), join(root, name));
  }
  await build({
    configFile: false,
    logLevel: "error",
    ssr: { external: true },
    build: {
      ssr: "src/cli/main.ts",
      outDir: join(root, "dist"),
      rolldownOptions: { output: { preserveModules: true, preserveModulesRoot: "src" } },
    },
  });
  project.provide("command", join(root, "dist/cli/main.js"));
  return () => rm(root, { recursive: true });
}
