import { sql } from "kysely";
import { eraseRecipient } from "../../delivery/erase.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { BillingContext } from "../context.ts";
import { PRODUCT } from "../product.ts";
import { changeMandates } from "./batch.ts";
import type { MandateRecord } from "./mandate.ts";
import { mandateNotFound } from "./reads.ts";

/** Cancelling twice is cancelling once. */
export function cancelMandate(
  context: BillingContext,
  merchant: string,
  id: string,
): Promise<MandateRecord> {
  return changeMandates(context, async (batch, tx) => {
    const own = sql`select * from mandates where id = ${id} and merchant = ${merchant}`;
    if ((await batch.load(tx, own)).length === 0) throw mandateNotFound();
    const mandate = batch.apply(id, { kind: "revoked", reason: "merchant_cancelled" });
    if (mandate.status === "revoked") return mandate;
    throw new ApiError(409, "MANDATE_ENDED", `This mandate has ${mandate.status} already.`);
  });
}

/** For a switch of contracts, whose schedule ids start again at 1. Answers how many were open. */
export function retireMandates(context: BillingContext): Promise<number> {
  return changeMandates(context, async (batch, tx) => {
    await sql`update mandates set schedule_id = null where schedule_id is not null`.execute(tx);
    await sql`truncate schedules, collector_transactions`.execute(tx);
    const open = await batch.load(
      tx,
      sql`select * from mandates where status in ('pending', 'active') order by seq`,
    );
    for (const { id } of open) batch.apply(id, { kind: "revoked", reason: "contract_replaced" });
    return open.length;
  });
}

/** Their mandates and charges go with the creator's row. Payers can still find their schedules. */
export async function eraseMerchant(tx: Db, merchant: string): Promise<void> {
  await sql`
    update schedules set collecting = false from mandates
    where merchant = ${merchant} and schedules.id = schedule_id`.execute(tx);
  await eraseRecipient(tx, { product: PRODUCT, recipient: merchant });
}
