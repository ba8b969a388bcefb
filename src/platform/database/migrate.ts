import { sql } from "kysely";
import { OperatorError } from "../operator-error.ts";
import { atomically, type Db } from "./database.ts";

export interface Migration {
  name: string;
  statements: string;
}

/**
 * Applies the missing migrations in one transaction, and answers their names. Kysely's migrator is
 * not used because it takes a session lock, which a transaction pooler can strand.
 */
export function migrate(db: Db, migrations: Migration[]): Promise<string[]> {
  return atomically(db, async (tx) => {
    await sql`select pg_advisory_xact_lock(hashtext('ledgerbell migrations'))`.execute(tx);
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
    return missing.map(({ name }) => name);
  });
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
