import { sql, type RawBuilder } from "kysely";
import { arrayParameter, type Cell } from "./array-parameter.ts";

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
  return unnest(alias, columns, arraysOf(rows, columns));
}

/**
 * A `rowSet` to join with a large table. The planner cannot see through the subqueries and assumes
 * a few rows, so it looks each one up by index instead of scanning the table.
 */
export function lookupSet<Row>(
  alias: string,
  rows: readonly Row[],
  columns: Columns<Row>,
): RawBuilder<unknown> {
  const hidden = arraysOf(rows, columns).map((array) => sql`(select ${array})`);
  return unnest(alias, columns, hidden);
}

function arraysOf<Row>(rows: readonly Row[], columns: Columns<Row>): RawBuilder<unknown>[] {
  return Object.values(columns).map(([type, read]) => arrayParameter(type, rows.map(read)));
}

function unnest(
  alias: string,
  columns: object,
  arrays: RawBuilder<unknown>[],
): RawBuilder<unknown> {
  const names = Object.keys(columns).join(", ");
  return sql`unnest(${sql.join(arrays)}) as ${sql.raw(`${alias}(${names})`)}`;
}
