import { sql, type RawBuilder } from "kysely";
import type { Db } from "../platform/database/database.ts";
import { rowSet, type Columns } from "../platform/database/row-set.ts";

/** Writes whole rows by their `id`, in one statement. */
export async function upsert<Row>(
  tx: Db,
  table: string,
  rows: Row[],
  columns: Columns<Row>,
  mayReplace: RawBuilder<unknown> = sql`true`,
): Promise<void> {
  if (rows.length === 0) return;
  const names = sql.raw(Object.keys(columns).join());
  const newValues = Object.keys(columns).map((name) => `excluded.${name}`);
  await sql`
    insert into ${sql.table(table)} (${names}) select * from ${rowSet("incoming", rows, columns)}
    on conflict (id) do update set (${names}) = (${sql.raw(newValues.join())})
    where ${mayReplace}`.execute(tx);
}
