import { z } from "zod";
import { ApiError } from "../platform/http/api-error.ts";

export const cursorField = z
  .string()
  .trim()
  .min(1)
  .optional()
  .describe("The `nextCursor` of the page before.");

/** `found` must have been read with one row more than `limit`, which shows that a next page exists. */
export function pageOf<Row>(
  found: Row[],
  limit: number,
  keyOf: (row: Row) => string,
): { rows: Row[]; nextCursor: string | null } {
  const last = found.length > limit ? found[limit - 1] : undefined;
  const nextCursor = last ? Buffer.from(keyOf(last)).toString("base64url") : null;
  return { rows: found.slice(0, limit), nextCursor };
}

/** The key of the last row that was served. */
export function keyIn<Key>(cursor: string, shape: z.ZodType<Key>): Key {
  const key = shape.safeParse(Buffer.from(cursor, "base64url").toString());
  if (key.success) return key.data;
  throw new ApiError(400, "INVALID_CURSOR", "cursor must be the nextCursor of an earlier page.");
}
