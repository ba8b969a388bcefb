import { z } from "zod";
import { ApiError } from "../platform/http/api-error.ts";
import { queryInteger } from "../platform/http/fields.ts";

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

export const pageQuery = z.object({
  limit: queryInteger(1, 100, 50),
  cursor: z.string().optional().describe("The `nextCursor` of the page before."),
});

export type PageQuery = z.infer<typeof pageQuery>;

export function pageShape<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ data: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({
    data: z.array(item),
    nextCursor: z.string().nullable().describe("Null on the last page."),
  });
}

/** A cursor is the number of the last row that was shown. Undefined on the first page. */
export function positionIn({ cursor }: PageQuery): number | undefined {
  if (!cursor) return undefined;
  if (/^\d{1,15}$/.test(cursor)) return Number(cursor);
  throw new ApiError(400, "INVALID_CURSOR", "cursor must be the nextCursor of an earlier page.");
}

/** A row past `limit` shows that there is another page. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  numberOf: (row: Row) => number | bigint,
  show: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    data: rows.slice(0, limit).map((row) => show(row)),
    nextCursor: last === undefined ? null : String(numberOf(last)),
  };
}
