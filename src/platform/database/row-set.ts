import { sql, type RawBuilder } from "kysely";

type Cell = string | number | bigint | boolean | Date | null | undefined;

/** For each column, its SQL type and how to read it from a row. */
export type Columns<Row> = Record<string, [type: string, read: (row: Row) => Cell]>;

/**
 * Any number of rows as one table expression named `alias`, with one array parameter a column.
 * This is what keeps the number of statements per batch constant.
 */
export function rowSet<Row>(
  alias: string,
  rows: readonly Row[],
  columns: Columns<Row>,
): RawBuilder<unknown> {
  const arrays = Object.values(columns).map(
    ([type, read]) => sql`${rows.map(read)}::${sql.raw(type)}[]`,
  );
  const names = Object.keys(columns).join(", ");
  return sql`unnest(${sql.join(arrays)}) as ${sql.raw(`${alias}(${names})`)}`;
}
