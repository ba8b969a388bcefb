import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Settings } from "../platform/config/settings.ts";
import { openDatabase, type Database } from "../platform/database/database.ts";
import { checkInstallation } from "../platform/database/installation.ts";
import { migrate, refuseToLeaveData } from "../platform/database/migrate.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { loadVault } from "../platform/secrets/keys.ts";
import type { Vault } from "../platform/secrets/vault.ts";
import { migrations } from "./migrations.ts";

export interface Storage extends Database {
  vault: Vault;
  /** The migrations that opening it applied. */
  migrated: string[];
}

/** The database, migrated and checked against the settings, as every command needs it. */
export async function openStorage(settings: Settings): Promise<Storage> {
  const database = await openDatabase(settings);
  try {
    await refuseToLeaveData(database.db, settings.DATABASE_URL);
    const vault = await loadVault(settings);
    const migrated = await migrate(database.db, migrations);
    await checkInstallation({ db: database.db, vault }, settings.NETWORK_PASSPHRASE);
    return { ...database, vault, migrated };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Ask before opening: that would make an embedded database, and all would seem well in it. */
export function hasDatabase({ DATABASE_URL, DATA_DIR }: Settings): boolean {
  return DATABASE_URL !== undefined || existsSync(resolve(DATA_DIR, "postgres"));
}

export function requireDatabase(settings: Settings): void {
  if (hasDatabase(settings)) return;
  const folder = resolve(settings.DATA_DIR);
  throw new OperatorError(`There is no database in ${folder}. Set DATA_DIR or DATABASE_URL.`);
}
