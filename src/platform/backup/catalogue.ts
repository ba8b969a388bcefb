import { sql } from "kysely";
import type { Db } from "../database/database.ts";

/** Every name here is quoted where SQL needs it, so it can be written into a statement. */
export interface Table {
  name: string;
  columns: string[];
  /** Without the columns that the database computes. */
  writable: string[];
}

export interface ForeignKey {
  owner: string;
  name: string;
  definition: string;
}

/** A backup names its migrations in its header, and a restore applies them anew. */
export const MIGRATIONS_TABLE = "ledgerbell_migrations";

const ownSchema = sql`(select oid from pg_namespace where nspname = current_schema())`;

export async function listTables(db: Db): Promise<Table[]> {
  const { rows } = await sql<Table>`
    select quote_ident(relname) as name,
      array_agg(quote_ident(attname) order by attnum) as columns,
      array_agg(quote_ident(attname) order by attnum) filter (where attgenerated = '') as writable
    from pg_class join pg_attribute on attrelid = pg_class.oid
    where relnamespace = ${ownSchema} and relkind = 'r' and attnum > 0 and not attisdropped
    group by relname order by relname`.execute(db);
  return rows;
}

/** In a shared schema, it leaves out the tables that another user owns and keeps to itself. */
export async function listDataTables(db: Db): Promise<Table[]> {
  const { rows: others } = await sql<{ name: string }>`
    select quote_ident(relname) as name from pg_class
    where relnamespace = ${ownSchema} and relkind = 'r' and not has_table_privilege(oid, 'select')
      and relowner <> (select relowner from pg_class where oid = to_regclass(${MIGRATIONS_TABLE}))
  `.execute(db);
  const leftOut = [MIGRATIONS_TABLE, ...others.map(({ name }) => name)];
  return (await listTables(db)).filter(({ name }) => !leftOut.includes(name));
}

export async function listForeignKeys(db: Db): Promise<ForeignKey[]> {
  const { rows } = await sql<ForeignKey>`
    select conrelid::regclass::text as owner, quote_ident(conname) as name,
      pg_get_constraintdef(oid) as definition
    from pg_constraint where connamespace = ${ownSchema} and contype = 'f'`.execute(db);
  return rows;
}

/** The last value of each sequence that has given one out. */
export async function readSequences(db: Db): Promise<Record<string, string>> {
  const { rows } = await sql<{ name: string; value: string }>`
    select sequencename as name, last_value::text as value from pg_sequences
    where schemaname = current_schema() and last_value is not null`.execute(db);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

export async function setSequences(db: Db, values: Record<string, string>): Promise<void> {
  await sql`
    select setval(quote_ident(key), value::bigint)
    from jsonb_each_text(${JSON.stringify(values)}) join pg_sequences on sequencename = key
    where schemaname = current_schema()`.execute(db);
}

/** Rows travel as text, whose form these settings decide. A time limit would cut a large table. */
export async function fixTextForms(tx: Db): Promise<void> {
  await sql`
    set local datestyle = 'ISO, YMD'; set local intervalstyle = 'postgres';
    set local timezone = 'UTC'; set local extra_float_digits = 3;
    set local statement_timeout = 0`.execute(tx);
}
