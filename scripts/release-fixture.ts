// Writes test/release/fixtures/<version>: a backup with every kind of row, and its manifest.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { version } from "../src/platform/version.ts";

if (execFileSync("git", ["tag", "--list", `v${version}`]).length > 0) {
  console.error(`${version} is released, so its fixture is final. Raise the version first.`);
  process.exit(1);
}

const fixture = join("test/release/fixtures", version);
const draft = mkdtempSync(join(tmpdir(), "ledgerbell-fixture-"));
try {
  const env = { ...process.env, FIXTURE_FOLDER: draft };
  execFileSync("vitest", ["run", "test/release/fill.test.ts"], { env, stdio: "inherit" });
  cpSync(draft, fixture, { recursive: true });
  execFileSync("prettier", ["--write", join(fixture, "manifest.json")]);
  console.log(`Wrote ${fixture}.`);
} finally {
  rmSync(draft, { recursive: true });
}
