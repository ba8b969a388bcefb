import { sql } from "kysely";
import type { Db } from "../database/database.ts";
import { keyCheckOf } from "../database/installation.ts";
import { appliedMigrations } from "../database/migrate.ts";
import { OperatorError } from "../operator-error.ts";
import type { Sealed, Vault } from "../secrets/vault.ts";
import { version } from "../version.ts";
import { fixTextForms, listDataTables, readSequences, type Table } from "./catalogue.ts";
import { encode, FORMAT, type Batch, type Header } from "./format.ts";
import { writePrivateFile, type Destination } from "./private-file.ts";

const ROWS_A_BATCH = 1000;

/** Writes the database as it is at one moment, and changes nothing in it. It needs no key. */
export async function dump(
  { db, vault }: { db: Db; vault: Vault | undefined },
  destination: Destination,
  now: Date,
): Promise<{ header: Header; rows: number }> {
  const names = (await listDataTables(db)).map(({ name }) => name);
  if (!names.includes("installation")) throw nothingToBackUp();

  const snapshot = db.transaction().setIsolationLevel("repeatable read").setAccessMode("read only");
  return snapshot.execute(async (tx) => {
    await fixTextForms(tx);
    // Before the first read: `truncate` and migrations would change even what a snapshot sees.
    await sql.raw(`lock table ${names.join(", ")} in access share mode`).execute(tx);
    const installation = await tx.selectFrom("installation").selectAll().executeTakeFirst();
    if (!installation) throw nothingToBackUp();
    const tables = await listDataTables(tx);
    const header: Header = {
      ...FORMAT,
      release: version,
      createdAt: now.toISOString(),
      networkPassphrase: installation.networkPassphrase,
      keyChecks: keyChecks(installation.keyCheck, vault),
      migrations: await appliedMigrations(tx),
      tables: Object.fromEntries(tables.map(({ name, columns }) => [name, columns])),
      sequences: await readSequences(tx),
    };

    let rows = 0;
    async function* batches(): AsyncGenerator<Batch> {
      for (const table of tables) {
        for await (const batch of batchesOf(tx, table)) {
          rows += batch.rows.length;
          yield batch;
        }
      }
    }
    await writePrivateFile(destination, encode(header, batches()));
    return { header, rows };
  });
}

/** Until a rotation has finished, some values are under the former key and some under the new. */
function keyChecks(stored: Sealed, vault: Vault | undefined): Sealed[] {
  const isRotating = vault?.open(stored) !== undefined && !vault.isCurrent(stored);
  return isRotating ? [stored, keyCheckOf(vault)] : [stored];
}

async function* batchesOf(tx: Db, { name }: Table): AsyncGenerator<Batch> {
  const everyRow = `select row(stored.*)::text as literal from only ${name} stored`;
  await sql.raw(`declare backup no scroll cursor for ${everyRow}`).execute(tx);
  for (;;) {
    const { rows } = await sql
      .raw<{ literal: string }>(`fetch ${ROWS_A_BATCH} from backup`)
      .execute(tx);
    if (rows.length === 0) break;
    yield { table: name, rows: rows.map(({ literal }) => literal) };
  }
  await sql`close backup`.execute(tx);
}

function nothingToBackUp(): OperatorError {
  return new OperatorError(
    "This database holds no Ledgerbell data. Check DATA_DIR and DATABASE_URL.",
  );
}
