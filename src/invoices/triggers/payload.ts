import type { InvoiceStatus } from "../../chain/contracts/invoice.ts";
import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import type { Announcement } from "../state/advance.ts";

export const TRIGGERS = [
  "invoice_funded",
  "invoice_paid",
  "invoice_defaulted",
  "invoice_due_soon",
  "invoice_overdue",
  "invoice_submitted",
  "invoice_disputed",
] as const;

export type Trigger = (typeof TRIGGERS)[number];

export function isTrigger(type: string): type is Trigger {
  return (TRIGGERS as readonly string[]).includes(type);
}

/** The triggers that come from the clock. */
export type Reminder = "invoice_due_soon" | "invoice_overdue";

/** The recipient's role. `lp` is any of the funders. */
export type Actor = "freelancer" | "payer" | "lp";

/** ILN's webhook body, and then `token`. Every channel renders its message from this alone. */
export interface InvoicePayload {
  trigger: Trigger;
  actor: Actor;
  /** Times are Unix seconds. */
  invoice: {
    id: number;
    freelancer: string;
    payer: string;
    /** In base units. */
    amount: string;
    due_date: number;
    /** Basis points. */
    discount_rate: number;
    status: InvoiceStatus;
    funder: string | null;
    funded_at: number | null;
    created_at: number;
    updated_at: number;
  };
  subject: string;
  message: string;
  /** Null for a reminder, as is `eventType`. */
  eventId: string | null;
  eventType: Announcement["type"] | null;
  /** Null if the token's contract does not say what it is. */
  token: TokenInfo | null;
}
