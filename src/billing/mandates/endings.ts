import { sql } from "kysely";
import type { AccountData } from "../../accounts/profiles.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { BillingContext } from "../context.ts";
import { PRODUCT } from "../product.ts";
import { stopCollecting } from "../schedules/store.ts";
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
    const own = sql`select id from mandates where id = ${id} and merchant = ${merchant}`;
    if ((await batch.load(tx, own)).length === 0) throw mandateNotFound();
    const mandate = batch.apply(id, { kind: "revoked", reason: "merchant_cancelled" });
    if (mandate.status === "revoked") return mandate;
    throw new ApiError(409, "MANDATE_ENDED", `This mandate has ${mandate.status} already.`);
  });
}

/** For a switch of contracts, whose schedule ids start again at 1. Returns how many were open. */
export function retireMandates(context: BillingContext): Promise<number> {
  return changeMandates(context, async (batch, tx) => {
    await sql`update mandates set schedule_id = null where schedule_id is not null`.execute(tx);
    await sql`truncate schedules, collector_transactions`.execute(tx);
    const open = await batch.load(
      tx,
      sql`select id from mandates where status in ('pending', 'active')`,
    );
    for (const { id } of open) batch.apply(id, { kind: "revoked", reason: "contract_replaced" });
    return open.length;
  });
}

/** Mandates and charges go with the account. Payers can still find their schedules. */
export const merchantData: AccountData = {
  product: PRODUCT,
  rowsOf: (merchant) => sql`select from mandates where merchant = ${merchant}`,
  async beforeDeletion(tx, merchant) {
    // Locked in the order of `loadStates`. A page that is changing one of them finishes first.
    const { rows } = await sql<{ scheduleId: bigint }>`
      select schedule_id from (
        select schedule_id from mandates where merchant = ${merchant} order by seq for update offset 0
      ) locked where schedule_id is not null`.execute(tx);
    await stopCollecting(
      tx,
      rows.map(({ scheduleId }) => scheduleId),
    );
  },
};
