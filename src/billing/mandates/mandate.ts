import { randomBytes } from "node:crypto";
import type { ChargeStatus, MandateStatus } from "../../client/billing-events.ts";
import { USDC } from "../../payments/assets.ts";
import { newReference, type Terms } from "../../payments/references.ts";

export interface MandateRecord {
  id: string;
  /** The id of an account. */
  merchant: string;
  status: MandateStatus;
  /** The payer made its schedule directly on the jar, and so chooses the amount. */
  isMembership: boolean;
  jarId: string;
  /** The merchant's wallet. */
  jarOwner: string;
  payer: string | null;
  asset: string;
  amount: bigint;
  /** Both are null for a one-time order. */
  periodLedgers: number | null;
  periodSeconds: number | null;
  maxCharges: number | null;
  endsAt: Date | null;
  allowanceExpiresAt: Date | null;
  description: string | null;
  metadata: Record<string, string>;
  successUrl: string | null;
  cancelUrl: string | null;
  reference: string;
  idempotencyKey: string | null;
  requestDigest: string | null;
  scheduleId: bigint | null;
  /** The chain event that gave it its schedule. Older ones are no news to it. */
  activatedBy: string | null;
  chargesPaid: number;
  /** That of its latest event. */
  sequence: number;
  createdAt: Date;
}

export interface ChargeRecord {
  id: string;
  mandateId: string;
  merchant: string;
  status: ChargeStatus;
  payer: string | null;
  asset: string;
  amount: bigint;
  attempts: number;
  dueAt: Date | null;
  txHash: string | null;
  failureCode: string | null;
}

type Essentials = Pick<MandateRecord, "merchant" | "jarId" | "jarOwner" | "amount" | "createdAt">;

export function newMandate(terms: Essentials & Partial<MandateRecord>): MandateRecord {
  return {
    id: `man_${randomBytes(16).toString("hex")}`,
    // It becomes public on chain, so it says nothing about the id, which opens the checkout.
    reference: newReference(),
    status: "pending",
    isMembership: false,
    payer: null,
    asset: USDC,
    periodLedgers: null,
    periodSeconds: null,
    maxCharges: null,
    endsAt: null,
    allowanceExpiresAt: null,
    description: null,
    metadata: {},
    successUrl: null,
    cancelUrl: null,
    idempotencyKey: null,
    requestDigest: null,
    scheduleId: null,
    activatedBy: null,
    chargesPaid: 0,
    sequence: 0,
    ...terms,
  };
}

/** How many ordinary mandates it counts for while unpaid: one more for each 1,000 bytes of text. */
export function weightOf({ description, metadata, successUrl, cancelUrl }: MandateRecord): number {
  const texts = JSON.stringify([description, metadata, successUrl, cancelUrl]);
  return 1 + Math.floor(Buffer.byteLength(texts) / 1000);
}

/** What a payment must meet. A member chooses their own amount. */
export function termsOf({ jarId, jarOwner, asset, amount, isMembership }: MandateRecord): Terms {
  return { jarId, payee: jarOwner, asset, amount: isMembership ? 1n : amount };
}

/** The id of what a mandate's latest step made. */
export function idOfStep(prefix: "evt" | "chg", { id, sequence }: MandateRecord): string {
  return `${id.replace("man", prefix)}_${sequence}`;
}
