import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readSettings } from "../../app/settings.ts";
import { requireDatabase } from "../../app/storage.ts";
import { dump } from "../../platform/backup/dump.ts";
import { keysNeeded, opensBackup, type Header } from "../../platform/backup/format.ts";
import { checkDestination } from "../../platform/backup/private-file.ts";
import { systemClock } from "../../platform/clock.ts";
import type { Environment, Settings } from "../../platform/config/settings.ts";
import { existingVault, keyFile } from "../../platform/secrets/keys.ts";
import { readUnmigrated } from "../admin/unmigrated-data.ts";
import { table } from "../terminal/output.ts";
import { stopSignal } from "../terminal/until-stopped.ts";

export async function backup(
  environment: Environment,
  file: string,
  { force = false }: { force?: boolean },
): Promise<void> {
  const settings = readSettings(environment);
  const destination = { file, replace: force, signal: stopSignal() };
  checkDestination(destination);
  requireDatabase(settings);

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
