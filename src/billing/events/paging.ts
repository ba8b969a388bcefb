import { z } from "zod";
import { queryInteger } from "../../platform/http/fields.ts";

/** Its cursor is the number of the last row that was shown. */
export const pageQuery = z.object({
  limit: queryInteger(1, 100, 50),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, "must be the nextCursor of an earlier page")
    .transform(Number)
    .optional(),
});

export function pageShape<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ data: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({
    data: z.array(item),
    nextCursor: z.string().nullable().describe("Null on the last page."),
  });
}

/** A row past `limit` shows that there is another page. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  numberOf: (row: Row) => number,
  show: (row: Row) => Item,
): { data: Item[]; nextCursor: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    data: rows.slice(0, limit).map((row) => show(row)),
    nextCursor: last === undefined ? null : String(numberOf(last)),
  };
}
