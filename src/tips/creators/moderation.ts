import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { hasId } from "../books/tip-id.ts";

export async function setMessageHidden(
  db: Db,
  book: number,
  { id, messageHidden }: { id: string; messageHidden: boolean },
): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("tips")
    .set({ messageHidden })
    .where("book", "=", book)
    .where(hasId(id))
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) {
    throw new ApiError(404, "TIP_NOT_FOUND", "You have no tip with this id.");
  }
}
