import { OperatorError } from "../operator-error.ts";
import type { Vault } from "../secrets/vault.ts";
import type { Db } from "./database.ts";
import type { Migration } from "./migrate.ts";

export const installationMigration: Migration = {
  name: "installation",
  statements: `
    create table installation (
      only_row boolean primary key default true check (only_row),
      network_passphrase text not null,
      key_check text not null
    )`,
};

/** Ties a database to the key and network of its first start, and refuses any other. */
export async function checkInstallation(
  { db, vault }: { db: Db; vault: Vault },
  networkPassphrase: string,
): Promise<void> {
  await db
    .insertInto("installation")
    .values({ networkPassphrase, keyCheck: vault.seal("ledgerbell") })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const stored = await db.selectFrom("installation").selectAll().executeTakeFirstOrThrow();

  if (vault.open(stored.keyCheck) === undefined) {
    throw new OperatorError(
      "ENCRYPTION_KEY is not the key that this database was written with. Set that key as " +
        "ENCRYPTION_KEY, or as ENCRYPTION_KEY_PREVIOUS while you move to a new one.",
    );
  }
  if (stored.networkPassphrase !== networkPassphrase) {
    throw new OperatorError(
      `This database holds data from the network "${stored.networkPassphrase}", but the settings ` +
        `name "${networkPassphrase}". Fix STELLAR_NETWORK, or use another database.`,
    );
  }
}
