import { z } from "zod";
import type { Charge, Mandate } from "../../client/billing-events.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { storableText } from "../../platform/http/fields.ts";
import type { ChargeRecord, MandateRecord } from "./mandate.ts";

export const isoTime = z.iso.datetime();

export const idField = storableText.trim().toLowerCase().max(100);

export const mandateStatus = z.enum(["pending", "active", "completed", "revoked", "expired"]);

export const chargeStatus = z.enum([
  "scheduled",
  "succeeded",
  "failed",
  "abandoned",
  "skipped",
  "unexpected",
]);

export const mandateShape = z.object({
  id: z.string(),
  status: mandateStatus,
  jarId: z.string(),
  payer: z.string().nullable().describe("The wallet that made the first payment."),
  amountRaw: z.string().describe("Each charge, in base units."),
  periodLedgers: z.int().nullable().describe("Null for a one-time order."),
  periodSeconds: z.int().nullable().describe("What that period comes to in real time."),
  maxCharges: z.int().nullable(),
  endsAt: isoTime.nullable(),
  allowanceExpiresAt: isoTime.nullable().describe("As of its activation or latest collection."),
  description: z.string().nullable(),
  metadata: z.record(z.string(), z.string()),
  reference: z.string().describe("The message of the payer's `tip` and `create_recurring`."),
  checkoutUrl: z.string(),
  scheduleId: z.string().nullable().describe("The id that `cancel_recurring` takes."),
  createdAt: isoTime,
}) satisfies z.ZodType<Mandate>;

export const chargeShape = z.object({
  id: z.string(),
  mandateId: z.string(),
  status: chargeStatus,
  payer: z.string().nullable(),
  amountRaw: z.string().describe("What is due or, once paid, what was sent."),
  attempts: z.int(),
  dueAt: isoTime.nullable().describe("An estimate: the contract counts ledgers."),
  txSignature: z.string().nullable().describe("The hash of the Stellar transaction that paid."),
  failureCode: z.string().nullable().describe("Why it failed, was abandoned or was skipped."),
}) satisfies z.ZodType<Charge>;

export function showMandate(
  mandate: MandateRecord,
  { APP_BASE_URL }: Pick<Settings, "APP_BASE_URL">,
): z.infer<typeof mandateShape> {
  return {
    id: mandate.id,
    status: mandate.status,
    jarId: mandate.jarId,
    payer: mandate.payer,
    amountRaw: String(mandate.amount),
    periodLedgers: mandate.periodLedgers,
    periodSeconds: mandate.periodSeconds,
    maxCharges: mandate.maxCharges,
    endsAt: mandate.endsAt?.toISOString() ?? null,
    allowanceExpiresAt: mandate.allowanceExpiresAt?.toISOString() ?? null,
    description: mandate.description,
    metadata: mandate.metadata,
    reference: mandate.reference,
    checkoutUrl: `${APP_BASE_URL}/checkout/${mandate.id}`,
    scheduleId: mandate.scheduleId?.toString() ?? null,
    createdAt: mandate.createdAt.toISOString(),
  };
}

export function showCharge(charge: ChargeRecord): z.infer<typeof chargeShape> {
  return {
    id: charge.id,
    mandateId: charge.mandateId,
    status: charge.status,
    payer: charge.payer,
    amountRaw: String(charge.amount),
    attempts: charge.attempts,
    dueAt: charge.dueAt?.toISOString() ?? null,
    txSignature: charge.txHash,
    failureCode: charge.failureCode,
  };
}
