import { existsSync, statSync } from "node:fs";
import type { Settings } from "../../../platform/config/settings.ts";
import { fault, ok, warning, type Finding } from "../../../platform/health/check.ts";
import { existingVault, keyFile } from "../../../platform/secrets/keys.ts";
import type { Sealed } from "../../../platform/secrets/vault.ts";
import type { Stored } from "./stored.ts";

const KEYS = ["ENCRYPTION_KEY", "JWT_SECRET", "ADMIN_TOKEN"] as const;
const GROUP_AND_OTHERS = 0o077;

export async function checkKeys(settings: Settings, stored?: Stored): Promise<Finding[]> {
  const keyCheck = stored?.installation?.keyCheck;
  return [
    keyCheck ? await checkAgainstData(settings, keyCheck) : ok("No data was found to try them on."),
    ...checkGenerated(settings),
  ];
}

async function checkAgainstData(settings: Settings, keyCheck: Sealed): Promise<Finding> {
  const vault = await existingVault(settings);
  if (vault?.open(keyCheck) === undefined) {
    return fault(
      vault
        ? "ENCRYPTION_KEY is not the key that the database was written with."
        : "The key that the database was written with is missing.",
      "Set that key as ENCRYPTION_KEY. A generated one is in the folder secrets of the old DATA_DIR.",
    );
  }
  if (!vault.isCurrent(keyCheck)) {
    return warning(
      "The database still needs the previous key.",
      "Restart every process with the new key, then run `ledgerbell keys rotate`.",
    );
  }
  return ok("ENCRYPTION_KEY opens the database.");
}

function* checkGenerated(settings: Settings): Generator<Finding> {
  const generated = KEYS.filter((name) => settings[name] === undefined);
  if (generated.length > 0 && settings.DATABASE_URL !== undefined) {
    yield warning(
      `These are generated, so a process with another DATA_DIR has others: ${generated.join(", ")}.`,
      "Set each to the contents of its file in DATA_DIR/secrets, or if it has none yet, to the " +
        "output of `openssl rand -hex 32`.",
    );
  }
  // Windows has no such modes.
  if (process.platform === "win32") return;
  for (const file of [".env", ...generated.map((name) => keyFile(settings, name))]) {
    if (existsSync(file) && statSync(file).mode & GROUP_AND_OTHERS) {
      yield warning(`${file} is open to other users.`, `Run \`chmod 600 ${file}\`.`);
    }
  }
}
