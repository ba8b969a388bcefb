import type { Settings } from "../platform/config/settings.ts";
import { openDatabase, type Database } from "../platform/database/database.ts";
import { checkInstallation } from "../platform/database/installation.ts";
import { migrate } from "../platform/database/migrate.ts";
import { loadPreviousKey } from "../platform/secrets/generated-key.ts";
import { loadKey } from "../platform/secrets/keys.ts";
import { Vault } from "../platform/secrets/vault.ts";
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
    const key = await loadKey(settings, "ENCRYPTION_KEY");
    const vault = new Vault(key, await loadPreviousKey(settings));
    const migrated = await migrate(database.db, migrations);
    await checkInstallation({ db: database.db, vault }, settings.NETWORK_PASSPHRASE);
    return { ...database, vault, migrated };
  } catch (error) {
    await database.close();
    throw error;
  }
}
