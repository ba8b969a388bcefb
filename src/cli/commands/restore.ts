import { migrations } from "../../app/migrations.ts";
import { readSettings } from "../../app/settings.ts";
import { keysNeeded, opensBackup, verify, type Header } from "../../platform/backup/format.ts";
import { load } from "../../platform/backup/load.ts";
import type { Environment, Settings } from "../../platform/config/settings.ts";
import { openDatabase } from "../../platform/database/database.ts";
import { refuseNewer } from "../../platform/database/migrate.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { existingVault } from "../../platform/secrets/keys.ts";
import { readableTime } from "../../platform/words.ts";

export async function restore(environment: Environment, file: string): Promise<void> {
  const settings = readSettings(environment);
  // All this comes first, because opening an embedded database creates it.
  const header = await verify(file);
  refuseNewer("This backup", header.migrations, migrations);
  await checkSettings(settings, header);

  const database = await openDatabase(settings);
  const { rows, migrated, foreignTables } = await load(
    database.db,
    { file, header },
    migrations,
  ).finally(() => database.close());

  const time = readableTime(new Date(header.createdAt));
  console.log(`Restored ${rows.toLocaleString("en-US")} rows, as they were at ${time}.`);
  if (migrated.length > 0) console.log(`Applied: ${migrated.join(", ")}.`);
  if (foreignTables.length > 0) {
    console.log(`Left out, as they are not Ledgerbell's tables: ${foreignTables.join(", ")}.`);
  }
}

async function checkSettings(settings: Settings, header: Header): Promise<void> {
  if (!opensBackup(await existingVault(settings), header)) {
    throw new OperatorError(
      `This backup needs the ${keysNeeded(header).join(" and the ")} that it was made with, which ` +
        "these settings lack. A generated key is in the folder secrets of the old DATA_DIR. " +
        "Nothing was changed.",
    );
  }
  if (header.networkPassphrase !== settings.NETWORK_PASSPHRASE) {
    throw new OperatorError(
      `This backup holds data from the network "${header.networkPassphrase}", but the settings ` +
        `name "${settings.NETWORK_PASSPHRASE}". Fix STELLAR_NETWORK. Nothing was changed.`,
    );
  }
}
