import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet, type Columns } from "../../platform/database/row-set.ts";
import { upsert } from "../../payments/upsert.ts";
import { deadlineOf, type State } from "./life-cycle.ts";
import { type ChargeRecord, type MandateRecord, weightOf } from "./mandate.ts";

const mandateColumns: Columns<MandateRecord> = {
  id: ["text", (mandate) => mandate.id],
  merchant: ["text", (mandate) => mandate.merchant],
  status: ["text", (mandate) => mandate.status],
  is_membership: ["boolean", (mandate) => mandate.isMembership],
  jar_id: ["text", (mandate) => mandate.jarId],
  jar_owner: ["text", (mandate) => mandate.jarOwner],
  payer: ["text", (mandate) => mandate.payer],
  asset: ["text", (mandate) => mandate.asset],
  amount: ["numeric", (mandate) => mandate.amount],
  period_ledgers: ["bigint", (mandate) => mandate.periodLedgers],
  period_seconds: ["bigint", (mandate) => mandate.periodSeconds],
  max_charges: ["integer", (mandate) => mandate.maxCharges],
  ends_at: ["timestamptz", (mandate) => mandate.endsAt],
  expires_at: ["timestamptz", deadlineOf],
  allowance_expires_at: ["timestamptz", (mandate) => mandate.allowanceExpiresAt],
  description: ["text", (mandate) => mandate.description],
  metadata: ["jsonb", (mandate) => JSON.stringify(mandate.metadata)],
  weight: ["integer", weightOf],
  success_url: ["text", (mandate) => mandate.successUrl],
  cancel_url: ["text", (mandate) => mandate.cancelUrl],
  reference: ["text", (mandate) => mandate.reference],
  idempotency_key: ["text", (mandate) => mandate.idempotencyKey],
  request_digest: ["text", (mandate) => mandate.requestDigest],
  schedule_id: ["numeric", (mandate) => mandate.scheduleId],
  activated_by: ["text", (mandate) => mandate.activatedBy],
  charges_paid: ["integer", (mandate) => mandate.chargesPaid],
  sequence: ["integer", (mandate) => mandate.sequence],
  created_at: ["timestamptz", (mandate) => mandate.createdAt],
};

const chargeColumns: Columns<ChargeRecord> = {
  id: ["text", (charge) => charge.id],
  mandate_id: ["text", (charge) => charge.mandateId],
  merchant: ["text", (charge) => charge.merchant],
  status: ["text", (charge) => charge.status],
  payer: ["text", (charge) => charge.payer],
  asset: ["text", (charge) => charge.asset],
  amount: ["numeric", (charge) => charge.amount],
  attempts: ["integer", (charge) => charge.attempts],
  due_at: ["timestamptz", (charge) => charge.dueAt],
  tx_hash: ["text", (charge) => charge.txHash],
  failure_code: ["text", (charge) => charge.failureCode],
};

/**
 * Locks and loads the mandates whose ids `query` selects. Every writer takes its mandates first and
 * in this order, and their schedules next, so that no two wait for each other.
 */
export async function loadStates(tx: Db, query: RawBuilder<unknown>): Promise<State[]> {
  const { rows: mandates } = await sql<MandateRecord>`
    select * from mandates where id = any(array(${query})) order by seq for update`.execute(tx);
  const active = mandates.filter(({ status }) => status === "active");
  const open = await openCharges(tx, active);
  return mandates.map((mandate) => ({ mandate, open: open.get(mandate.id) }));
}

async function openCharges(tx: Db, mandates: MandateRecord[]): Promise<Map<string, ChargeRecord>> {
  if (mandates.length === 0) return new Map();
  const wanted = lookupSet("wanted", mandates, { mandate_id: ["text", ({ id }) => id] });
  const { rows } = await sql<ChargeRecord>`
    select * from ${wanted} join charges using (mandate_id)
    where status in ('scheduled', 'failed')`.execute(tx);
  return new Map(rows.map((charge) => [charge.mandateId, charge]));
}

/** `charges` go oldest first, so that one is closed before its mandate's next is opened. */
export async function saveRecords(
  tx: Db,
  mandates: MandateRecord[],
  charges: ChargeRecord[],
): Promise<void> {
  await upsert(tx, "mandates", mandates, mandateColumns);
  await upsert(tx, "charges", charges, chargeColumns);
}
