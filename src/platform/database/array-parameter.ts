import { sql, type RawBuilder } from "kysely";

export type Cell = string | number | bigint | boolean | Date | null | undefined;

interface Encoding {
  oid: number;
  size: number;
  /** Returns where the value ends. */
  write: (bytes: Buffer, value: NonNullable<Cell>, at: number) => number;
}

const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;
const NULL_LENGTH = -1;
const TEXT_OID = 25;
const POSTGRES_EPOCH = Date.UTC(2000, 0, 1);

const ENCODINGS: Record<string, Encoding> = {
  boolean: { oid: 16, size: 1, write: (bytes, value, at) => bytes.writeInt8(Number(value), at) },
  integer: { oid: 23, size: 4, write: (bytes, value, at) => bytes.writeInt32BE(Number(value), at) },
  bigint: {
    oid: 20,
    size: 8,
    write: (bytes, value, at) => bytes.writeBigInt64BE(BigInt(value.valueOf()), at),
  },
  timestamptz: {
    oid: 1184,
    size: 8,
    write: (bytes, date, at) =>
      bytes.writeBigInt64BE(BigInt(Number(date) - POSTGRES_EPOCH) * 1000n, at),
  },
};

/**
 * An array of `type` in PostgreSQL's binary form, which neither side has to escape or parse. Strings,
 * and types with no encoding here, travel as text and are cast. With pg's own arrays, indexing a
 * tip takes 12% more processor time, counting this process and PostgreSQL.
 */
export function arrayParameter(type: string, cells: Cell[]): RawBuilder<unknown> {
  const isText = cells.some((cell) => typeof cell === "string");
  const encoding = isText ? undefined : ENCODINGS[type];
  const bytes = encoding ? fixedArray(cells, encoding) : textArray(cells);
  return sql`${bytes}::${sql.raw(encoding ? type : "text")}[]::${sql.raw(type)}[]`;
}

function fixedArray(cells: Cell[], { oid, size, write }: Encoding): Buffer {
  const bytes = newArray(oid, cells.length, (LENGTH_BYTES + size) * cells.length);
  let at = HEADER_BYTES;
  for (const cell of cells) {
    at = bytes.writeInt32BE(isNull(cell) ? NULL_LENGTH : size, at);
    if (!isNull(cell)) at = write(bytes, cell, at);
  }
  return bytes.subarray(0, at);
}

/** One write for all the texts, with room left for their lengths, costs far less than one each. */
function textArray(cells: Cell[]): Buffer {
  const texts = cells.map(textOf);
  const joined = ["", ...texts].join(" ".repeat(LENGTH_BYTES));
  const size = Buffer.byteLength(joined);
  const isAscii = size === joined.length;
  const bytes = newArray(TEXT_OID, cells.length, size);
  bytes.write(joined, HEADER_BYTES, isAscii ? "latin1" : "utf8");
  let at = HEADER_BYTES;
  texts.forEach((text, index) => {
    const length = isAscii ? text.length : Buffer.byteLength(text);
    at = bytes.writeInt32BE(isNull(cells[index]) ? NULL_LENGTH : length, at) + length;
  });
  return bytes;
}

function newArray(oid: number, length: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + size);
  // Dimensions, whether nulls may occur, element type, length, first index.
  [1, 1, oid, length, 1].forEach((word, index) => bytes.writeInt32BE(word, 4 * index));
  return bytes;
}

function isNull(cell: Cell): cell is null | undefined {
  return cell === null || cell === undefined;
}

function textOf(cell: Cell): string {
  if (typeof cell === "string") return cell;
  return cell instanceof Date ? cell.toISOString() : String(cell ?? "");
}
