import { sql } from "kysely";
import { OperatorError } from "../operator-error.ts";
import type { Sealed, Vault } from "../secrets/vault.ts";
import type { Db } from "./database.ts";

export const installationSchema = `
  create table installation (
    only_row boolean primary key default true check (only_row),
    network_passphrase text not null,
    key_check text not null,
    serving_key_check text
  )`;

export interface Keyed {
  db: Db;
  vault: Vault;
}

/** A known text, sealed: only the right key opens it. */
export function keyCheckOf(vault: Vault): Sealed {
  return vault.seal("ledgerbell");
}

/** Ties a database to the key and network of its first start, and refuses any other. */
export async function checkInstallation(
  { db, vault }: Keyed,
  networkPassphrase: string,
): Promise<void> {
  await db
    .insertInto("installation")
    .values({ networkPassphrase, keyCheck: keyCheckOf(vault) })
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

/** From now on, a start needs the current key and no other. */
export async function tieToCurrentKey({ db, vault }: Keyed): Promise<void> {
  await db
    .updateTable("installation")
    .set({ keyCheck: keyCheckOf(vault) })
    .execute();
}

/** Records the key of a server that is starting, for `isServedWithCurrentKey`. */
export async function recordServingKey({ db, vault }: Keyed): Promise<void> {
  await sql`update installation set serving_key_check = ${keyCheckOf(vault)}`.execute(db);
}

/** Whether the server that started last could read what this vault seals. */
export async function isServedWithCurrentKey({ db, vault }: Keyed): Promise<boolean> {
  const { rows } = await sql<{ check: Sealed }>`
    select coalesce(serving_key_check, key_check) as check from installation`.execute(db);
  return rows.every(({ check }) => vault.isCurrent(check));
}
