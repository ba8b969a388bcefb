export const BILLING_EVENT_TYPES = [
  "mandate.created",
  "mandate.activated",
  "mandate.completed",
  "mandate.revoked",
  "mandate.expired",
  "charge.scheduled",
  "charge.succeeded",
  "charge.failed",
  "charge.abandoned",
  "charge.skipped",
  "charge.unexpected",
] as const;

export type BillingEventType = (typeof BILLING_EVENT_TYPES)[number];

export type MandateStatus = "pending" | "active" | "completed" | "revoked" | "expired";

/** The last event of a charge. One that is `failed` will be tried again. */
export type ChargeStatus =
  "scheduled" | "succeeded" | "failed" | "abandoned" | "skipped" | "unexpected";

/** A one-time order, or the permission to charge again and again. Times are ISO 8601. */
export interface Mandate {
  id: string;
  status: MandateStatus;
  jarId: string;
  /** The wallet that pays, once it has. */
  payer: string | null;
  /** Each charge, in the token's base units. */
  amountRaw: string;
  /** Null for a one-time order. */
  periodLedgers: number | null;
  /** What that period comes to in real time. */
  periodSeconds: number | null;
  maxCharges: number | null;
  endsAt: string | null;
  allowanceExpiresAt: string | null;
  description: string | null;
  metadata: Record<string, string>;
  /** What the payment carries as its message. */
  reference: string;
  checkoutUrl: string;
  /** The id that `cancel_recurring` takes, once there is a schedule on chain. */
  scheduleId: string | null;
  createdAt: string;
}

export interface Charge {
  id: string;
  mandateId: string;
  status: ChargeStatus;
  payer: string | null;
  amountRaw: string;
  attempts: number;
  dueAt: string | null;
  /** The hash of the Stellar transaction that paid. */
  txSignature: string | null;
  failureCode: string | null;
}

type DataOf<Type extends BillingEventType> = Type extends `mandate.${string}`
  ? Mandate
  : Type extends "charge.succeeded" | "charge.unexpected"
    ? Charge & { txSignature: string }
    : Charge;

/** Checking `type` narrows `data`. `BillingEvent<"charge.succeeded">` is that one type. */
export type BillingEvent<Type extends BillingEventType = BillingEventType> = {
  [Each in Type]: {
    /** The same on every attempt and resend: deduplicate on it. */
    id: string;
    type: Each;
    createdAt: string;
    /** Rises within a mandate. Deliveries may arrive out of order. */
    sequence: number;
    /** As it was at that moment. */
    data: DataOf<Each>;
  };
}[Type];
