import { randomUUID } from "node:crypto";
import { publish, reviseEvent } from "../../delivery/events.ts";
import { USDC } from "../../payments/assets.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { hasId } from "../books/tip-id.ts";
import type { Creator } from "./profiles.ts";

/** A tip's message was hidden, or shown again. Only sockets hear of it. */
export const TIP_MODERATED = "tip.moderated";

/** It holds no message: a replay takes that from the books, as it stands by then. */
export interface Moderation {
  tipId: string;
}

/**
 * Changes the books, and the tip's stored event, from which every message that is not yet sent and
 * every replay is made. Pages and overlays that have the tip already get `TIP_MODERATED`.
 */
export function setMessageHidden(
  { db, clock }: { db: Db; clock: Clock },
  { id: recipient, book }: Creator,
  { id, messageHidden }: { id: string; messageHidden: boolean },
): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const tip = await tx
      .selectFrom("tips")
      .select(["eventId", "message", "messageHidden", "payment", "asset"])
      .where("book", "=", book)
      .where(hasId(id))
      .forUpdate()
      .executeTakeFirst();
    if (!tip) throw new ApiError(404, "TIP_NOT_FOUND", "You have no tip with this id.");
    if (tip.messageHidden === messageHidden) return;

    await tx
      .updateTable("tips")
      .set({ messageHidden })
      .where("eventId", "=", tip.eventId)
      .execute();
    await reviseEvent(
      tx,
      { product: "tips", recipient, id },
      { message: messageHidden ? "" : tip.message, messageHidden: messageHidden || undefined },
    );
    const isPublic = !tip.payment && tip.asset === USDC;
    if (!isPublic) return;
    const payload = JSON.stringify({ tipId: id } satisfies Moderation);
    const event = { id: randomUUID(), type: TIP_MODERATED, recipient, payload };
    await publish(tx, "tips", [event], clock());
  });
}
