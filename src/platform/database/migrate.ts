import { sql } from "kysely";
import pg from "pg";
import { OperatorError } from "../operator-error.ts";
import { schemaIn } from "./address.ts";
import { atomically, type Db } from "./database.ts";
import { revokeFromOthers } from "./privileges.ts";

export interface Migration {
  /** The release that brought it, if it is out. Migrations apply in the order of their releases. */
  release?: `${number}.${number}.${number}`;
  name: string;
  statements: string;
}

/**
 * Applies the missing migrations in one transaction, and returns their names. Kysely's migrator is
 * not used because it takes a session lock, which a transaction pooler can strand.
 */
export function migrate(db: Db, migrations: Migration[]): Promise<string[]> {
  return atomically(db, async (tx) => {
    await sql`select pg_advisory_xact_lock(hashtext('ledgerbell migrations'))`.execute(tx);
    await createSchema(tx);
    await sql`
      create table if not exists ledgerbell_migrations (
        name text primary key,
        applied_at timestamptz not null default now()
      )`.execute(tx);

    const applied = await appliedMigrations(tx);
    refuseNewer("This database", applied, migrations);

    const missing = migrations.filter(({ name }) => !applied.includes(name));
    for (const { name, statements } of missing) {
      await sql.raw(statements).execute(tx);
      await sql`insert into ledgerbell_migrations (name) values (${name})`.execute(tx);
    }
    await revokeFromOthers(tx, migrations);
    return missing.map(({ name }) => name);
  }).catch((error: unknown) => {
    throw error instanceof pg.DatabaseError ? explained(error) : error;
  });
}

/** Makes the one schema that the connection looks in, if it is missing. */
async function createSchema(tx: Db): Promise<void> {
  const { rows } = await sql<{ name: string }>`
    select setting as name from current_setting('search_path') setting
    where current_schema() is null and setting ~ '^(\\w+|"[^"$]+")$'`.execute(tx);
  for (const { name } of rows) await sql`create schema ${sql.raw(name)}`.execute(tx);
}

const NAME_TAKEN =
  "Something else uses this schema. Add ?schema=ledgerbell to DATABASE_URL, or use a new database.";
const NOT_ALLOWED =
  "Make this user the database's owner, or run `create schema ledgerbell authorization <user>` " +
  "as the owner and add ?schema=ledgerbell to DATABASE_URL.";

/** By SQLSTATE. */
const CURES: Record<string, string> = {
  "25006": "It is read-only. Point DATABASE_URL at the primary.",
  "3F000": NOT_ALLOWED,
  "42501": NOT_ALLOWED,
  "42710": NAME_TAKEN,
  "42723": NAME_TAKEN,
  "42P06": NOT_ALLOWED,
  "42P07": NAME_TAKEN,
  "53100": "Its disk is full: free some space, and start again.",
};

function explained(error: pg.DatabaseError): Error {
  const { code = "", message } = error;
  // A new schema would be no cure here: it would leave the data behind.
  const isAnothers = code === "42501" && /(for|owner of) table/.test(message);
  const cure = isAnothers ? "Connect as the user that owns Ledgerbell's tables." : CURES[code];
  if (cure === undefined) return error;
  return new OperatorError(`Cannot set up the database: ${message}. ${cure} Nothing was changed.`);
}

/**
 * Throws if the schema that `url` names is unused, while the usual one holds our tables. Release
 * 0.1.0 ignored `?schema=`, and starting afresh would look as if its data were lost.
 */
export async function refuseToLeaveData(db: Db, url: string | undefined): Promise<void> {
  const named = url && schemaIn(url);
  if (!named) return;
  const { rows } = await sql<{ name: string }>`
    select schemaname as name from pg_tables
    where tablename = 'ledgerbell_migrations' and schemaname in (${named}, 'public', current_user)
    order by schemaname = ${named} desc limit 1`.execute(db);
  const used = rows[0]?.name ?? named;
  if (used === named) return;
  throw new OperatorError(
    `DATABASE_URL names the schema ${named}, but Ledgerbell's data is in the schema ${used}. ` +
      `Remove schema=${named} from the URL to go on using it. To move it, make a backup without ` +
      "that parameter, and restore it with it. Nothing was changed.",
  );
}

export async function appliedMigrations(db: Db): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    select name from ledgerbell_migrations order by applied_at, name`.execute(db);
  return rows.map(({ name }) => name);
}

/** Throws if `subject` has had a migration that this release does not know. */
export function refuseNewer(subject: string, applied: string[], known: Migration[]): void {
  const unknown = applied.filter((name) => !known.some((migration) => migration.name === name));
  if (unknown.length === 0) return;
  throw new OperatorError(
    `${subject} was written by a newer release (it has ${unknown.join(", ")}). ` +
      "Upgrade Ledgerbell to use it. Nothing was changed.",
  );
}
