import { createHash } from "node:crypto";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { MandateRecord } from "./mandate.ts";
import type { Order } from "./order.ts";

export type OpenRequest = Pick<MandateRecord, "merchant" | "idempotencyKey" | "requestDigest">;

/** The same for two bodies that differ only in the order of their keys, or in nulls. */
export function digestOf({ amountRaw, metadata, ...rest }: Order): string {
  const fields = [rest, metadata ?? {}].map((part) =>
    Object.entries(part)
      .filter(([, value]) => value !== null)
      .toSorted(([a], [b]) => (a < b ? -1 : 1)),
  );
  return createHash("sha256")
    .update(JSON.stringify([String(amountRaw), fields]))
    .digest("hex");
}

/** The mandate that an earlier request with this key opened. */
export async function openedBy(db: Db, request: OpenRequest): Promise<MandateRecord | undefined> {
  if (request.idempotencyKey === null) return undefined;
  const mandate = await db
    .selectFrom("mandates")
    .selectAll()
    .where("merchant", "=", request.merchant)
    .where("idempotencyKey", "=", request.idempotencyKey)
    .executeTakeFirst();
  if (mandate && mandate.requestDigest !== request.requestDigest) {
    const message = "This Idempotency-Key has opened a mandate with a different body.";
    throw new ApiError(409, "IDEMPOTENCY_KEY_REUSED", message);
  }
  return mandate;
}
