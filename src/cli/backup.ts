import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { dump } from "../platform/backup/dump.ts";
import type { Header } from "../platform/backup/format.ts";
import { existingVault, keysNeeded, opensBackup } from "../platform/backup/keys.ts";
import { checkDestination } from "../platform/backup/private-file.ts";
import { systemClock } from "../platform/clock.ts";
import { readSettings, type Environment, type Settings } from "../platform/config/settings.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { keyFile } from "../platform/secrets/keys.ts";
import { table } from "./output.ts";
import { readUnmigrated } from "./unmigrated-data.ts";
import { untilStopped } from "./until-stopped.ts";

export async function backup(
  environment: Environment,
  file: string,
  { force = false }: { force?: boolean },
): Promise<void> {
  const settings = readSettings(environment);
  const stopping = new AbortController();
  void untilStopped().then(() => stopping.abort());
  const destination = { file, replace: force, signal: stopping.signal };
  checkDestination(destination);

  const folder = resolve(settings.DATA_DIR, "postgres");
  if (settings.DATABASE_URL === undefined && !existsSync(folder)) {
    throw new OperatorError(`There is no database in ${folder}. Set DATA_DIR or DATABASE_URL.`);
  }
  const vault = await existingVault(settings);
  const { header, rows } = await readUnmigrated(settings, (db) =>
    dump({ db, vault }, destination, systemClock()),
  );
  console.log(`Wrote ${rows.toLocaleString("en-US")} rows to ${file}.\n`);
  console.log(keyAdvice(settings, header).join("\n"));
  if (!opensBackup(vault, header)) {
    console.log("\nWarning: these settings lack the ENCRYPTION_KEY that wrote the data. Find it.");
  }
}

function keyAdvice(settings: Settings, header: Header): string[] {
  const keys = [
    ...keysNeeded(header).map((name) => [name, "a restore is refused without it"] as const),
    ["JWT_SECRET", "keeps sessions and emailed links valid"],
    ["ADMIN_TOKEN", "keeps your scripts' access"],
  ] as const;
  const rows = keys.map(([name, why]) => {
    const file = resolve(keyFile(settings, name));
    const place = settings[name] ? "in your settings" : existsSync(file) ? file : "not found here";
    return ["", name, why, place];
  });
  return ["The backup holds no key. Keep these apart from it:", ...table(rows)];
}
