import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";

/** `id` is the one that callers see: an imported tip's own, or else the event's. */
export async function setMessageHidden(
  db: Db,
  book: number,
  { id, messageHidden }: { id: string; messageHidden: boolean },
): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("tips")
    .set({ messageHidden })
    .where("book", "=", book)
    .where((tip) =>
      tip.or([
        tip("publicId", "=", id),
        tip.and([tip("eventId", "=", id), tip("publicId", "is", null)]),
      ]),
    )
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) {
    throw new ApiError(404, "TIP_NOT_FOUND", "You have no tip with this id.");
  }
}
