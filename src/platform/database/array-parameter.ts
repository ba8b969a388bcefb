import { sql, type RawBuilder } from "kysely";

export type Cell = string | number | bigint | boolean | Date | null | undefined;

type Value = NonNullable<Cell>;

interface Encoding {
  type: string;
  oid: number;
  /** At least as many as `write` takes. */
  bytesFor(value: Value): number;
  /** Answers where the value ends. */
  write(bytes: Buffer, value: Value, at: number): number;
}

const POSTGRES_EPOCH = Date.UTC(2000, 0, 1);

const TEXT: Encoding = {
  type: "text",
  oid: 25,
  bytesFor: (value) => Buffer.byteLength(textOf(value)),
  write: (bytes, value, at) => at + bytes.write(textOf(value), at),
};

const ENCODINGS: Encoding[] = [
  {
    type: "boolean",
    oid: 16,
    bytesFor: () => 1,
    write: (bytes, value, at) => bytes.writeInt8(Number(value), at),
  },
  {
    type: "integer",
    oid: 23,
    bytesFor: () => 4,
    write: (bytes, value, at) => bytes.writeInt32BE(Number(value), at),
  },
  {
    type: "bigint",
    oid: 20,
    bytesFor: () => 8,
    write: (bytes, value, at) => bytes.writeBigInt64BE(BigInt(value.valueOf()), at),
  },
  {
    type: "timestamptz",
    oid: 1184,
    bytesFor: () => 8,
    write: (bytes, date, at) =>
      bytes.writeBigInt64BE(BigInt(Number(date) - POSTGRES_EPOCH) * 1000n, at),
  },
];

/**
 * An array of `type` in PostgreSQL's binary form, which neither side has to escape or parse. Strings,
 * and types with no encoding here, travel as text and are cast.
 */
export function arrayParameter(type: string, cells: Cell[]): RawBuilder<unknown> {
  const isText = cells.some((cell) => typeof cell === "string");
  const encoding = ENCODINGS.find((each) => each.type === type && !isText) ?? TEXT;
  let size = 20 + 4 * cells.length;
  for (const cell of cells)
    if (cell !== null && cell !== undefined) size += encoding.bytesFor(cell);

  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  // Dimensions, whether nulls may occur, element type, length, first index.
  for (const word of [1, 1, encoding.oid, cells.length, 1]) at = bytes.writeInt32BE(word, at);
  for (const cell of cells) {
    const isNull = cell === null || cell === undefined;
    const end = isNull ? at + 4 : encoding.write(bytes, cell, at + 4);
    bytes.writeInt32BE(isNull ? -1 : end - at - 4, at);
    at = end;
  }
  return sql`${bytes}::${sql.raw(encoding.type)}[]::${sql.raw(type)}[]`;
}

function textOf(value: Value): string {
  return value instanceof Date ? value.toISOString() : value.toString();
}
