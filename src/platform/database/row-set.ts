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
  return Object.values(columns).map(
    ([type, read]) => sql`${textArray(rows.map(read))}::text[]::${sql.raw(type)}[]`,
  );
}

function unnest(
  alias: string,
  columns: object,
  arrays: RawBuilder<unknown>[],
): RawBuilder<unknown> {
  const names = Object.keys(columns).join(", ");
  return sql`unnest(${sql.join(arrays)}) as ${sql.raw(`${alias}(${names})`)}`;
}

const TEXT_OID = 25;

/** PostgreSQL's binary form of a text[]. The driver's escaping took a third of an invoice page. */
function textArray(cells: Cell[]): Buffer {
  const texts = cells.map((cell) => (cell instanceof Date ? cell.toISOString() : cell?.toString()));
  const most = texts.reduce((sum, text) => sum + 4 + (text ? Buffer.byteLength(text) : 0), 20);
  const bytes = Buffer.allocUnsafe(most);
  let at = 0;
  // Dimensions, whether nulls may occur, element type, length, first index.
  for (const word of [1, 1, TEXT_OID, texts.length, 1]) at = bytes.writeInt32BE(word, at);
  for (const text of texts) {
    const length = text === undefined ? -1 : bytes.write(text, at + 4);
    at = bytes.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return bytes;
}
