import { z } from "zod";
import { ApiError } from "./api-error.ts";
import { queryInteger } from "./fields.ts";

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

export const cursorField = z
  .string()
  .trim()
  .optional()
  .describe("The `nextCursor` of the page before.");

export const nextCursorField = z.string().nullable().describe("Null on the last page.");

export const pageQuery = z.object({ limit: queryInteger(1, 100, 50), cursor: cursorField });

export type PageQuery = z.infer<typeof pageQuery>;

export function pageShape<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ data: z.ZodArray<Item>; nextCursor: typeof nextCursorField }> {
  return z.object({ data: z.array(item), nextCursor: nextCursorField });
}

/** Read `rows` with `limit + 1`: the extra row shows that there is another page. */
export function pageOf<Row, Item = Row>(
  rows: Row[],
  limit: number,
  cursorOf: (last: Row) => string | number | bigint,
  show: (row: Row) => Item = (row) => row as unknown as Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    data: rows.slice(0, limit).map((row) => show(row)),
    nextCursor: last === undefined ? null : String(cursorOf(last)),
  };
}

export function parseCursor<Key>(cursor: string, shape: z.ZodType<Key>): Key {
  const key = shape.safeParse(cursor);
  if (key.success) return key.data;
  throw new ApiError(400, "INVALID_CURSOR", "cursor must be the nextCursor of an earlier page.");
}

const rowNumber = z
  .string()
  .regex(/^\d{1,15}$/)
  .transform(Number);

/** For a cursor that is the number of the last row shown. Undefined on the first page. */
export function positionIn({ cursor }: { cursor?: string }): number | undefined {
  return cursor ? parseCursor(cursor, rowNumber) : undefined;
}

/** A cursor that hides its key, which `keyIn` reads back. */
export function opaqueCursor(key: string | number): string {
  return Buffer.from(String(key)).toString("base64url");
}

export function keyIn<Key>(cursor: string, shape: z.ZodType<Key>): Key {
  return parseCursor(Buffer.from(cursor, "base64url").toString(), shape);
}
