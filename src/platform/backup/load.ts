import { sql } from "kysely";
import type { Db } from "../database/database.ts";
import { migrate, type Migration } from "../database/migrate.ts";
import { OperatorError } from "../operator-error.ts";
import {
  fixTextForms,
  listDataTables,
  listForeignKeys,
  listTables,
  setSequences,
  type Table,
} from "./catalogue.ts";
import { decode, type Header } from "./format.ts";

export interface Loaded {
  rows: number;
  /** The migrations that are newer than the backup. */
  migrated: string[];
  /** Tables that shared the database, and that no migration makes. */
  foreignTables: string[];
}

/** Builds the schema that the backup had, fills it and migrates it, all in one transaction. */
export function load(
  db: Db,
  { file, header }: { file: string; header: Header },
  migrations: Migration[],
): Promise<Loaded> {
  return db.transaction().execute(async (tx) => {
    await fixTextForms(tx);
    await refuseUnlessEmpty(tx);
    const ofItsTime = migrations.filter(({ name }) => header.migrations.includes(name));
    await migrate(tx, ofItsTime);
    const tables = await listDataTables(tx);
    for (const table of tables) checkColumns(table, header);

    const rows = await withoutRules(tx, tables, () => insertRows(tx, tables, file));
    await setSequences(tx, header.sequences);
    const migrated = await migrate(tx, migrations);
    await sql.raw(`analyze ${namesOf(await listDataTables(tx))}`).execute(tx);
    const foreignTables = Object.keys(header.tables).filter(
      (name) => !tables.some((table) => table.name === name),
    );
    return { rows, migrated, foreignTables };
  });
}

async function refuseUnlessEmpty(tx: Db): Promise<void> {
  const { length } = await listTables(tx);
  if (length === 0) return;
  throw new OperatorError(
    `The database is not empty: it has ${length} ${length === 1 ? "table" : "tables"}. Restore ` +
      "into a new DATA_DIR, or a new PostgreSQL database or schema, before any server has started " +
      "on it. Nothing was changed.",
  );
}

function checkColumns({ name, columns }: Table, { tables, release }: Header): void {
  if (tables[name]?.join() === columns.join()) return;
  throw new OperatorError(
    `The backup's table ${name} does not have the columns that its migrations make: the database ` +
      `of release ${release} was altered. Nothing was changed.`,
  );
}

/**
 * Lets rows arrive in any order and as they are: what triggers once wrote is in the backup too.
 * `session_replication_role` would do the same, but it takes a superuser and checks no key afterwards.
 */
async function withoutRules(tx: Db, tables: Table[], fill: () => Promise<number>): Promise<number> {
  const run = (statements: string[]): Promise<unknown> => sql.raw(statements.join(";")).execute(tx);
  const keys = await listForeignKeys(tx);
  await run([
    ...keys.map(({ owner, name }) => `alter table ${owner} drop constraint ${name}`),
    ...tables.map(({ name }) => `alter table ${name} disable trigger user`),
    // A migration may have put first rows in.
    `truncate ${namesOf(tables)}`,
  ]);
  const rows = await fill();
  await run([
    ...tables.map(({ name }) => `alter table ${name} enable trigger user`),
    ...keys.map((key) => `alter table ${key.owner} add constraint ${key.name} ${key.definition}`),
  ]);
  return rows;
}

async function insertRows(tx: Db, tables: Table[], file: string): Promise<number> {
  let count = 0;
  for await (const content of decode(file)) {
    if (!("rows" in content)) continue;
    const table = tables.find(({ name }) => name === content.table);
    if (!table) continue;
    const [name, columns] = [sql.raw(table.name), sql.raw(table.writable.join(", "))];
    // `offset 0` has each row parsed once, and not once for each of its columns.
    await sql`
      insert into ${name} (${columns}) overriding system value
      select ${columns} from (
        select (parsed).* from (
          select literal::${name} as parsed
          from json_array_elements_text(${JSON.stringify(content.rows)}) literal offset 0
        ) whole
      ) incoming`.execute(tx);
    count += content.rows.length;
  }
  return count;
}

function namesOf(tables: Table[]): string {
  return tables.map(({ name }) => name).join(", ");
}
