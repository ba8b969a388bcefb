import { asAddress, asAmount, asList, type Field, malformed } from "../sc-fields.ts";

const STATUSES = [
  "Pending",
  "PartiallyFunded",
  "Funded",
  "Paid",
  "Defaulted",
  "Appealed",
  "Disputed",
  "Expired",
  "Cancelled",
] as const;

export type InvoiceStatus = (typeof STATUSES)[number];

/** What can change only while an invoice is pending. */
export interface Terms {
  freelancer: string;
  payer: string;
  token: string;
  amount: bigint;
  /** Unix seconds, as are all of an invoice's times. */
  dueDate: number;
  /** Basis points. */
  discountRate: number;
}

/** The end of the year 9999. */
const LATEST_TIME = 253_402_300_799;

export function asTerms(field: (name: string) => Field, amountName = "amount"): Terms {
  return {
    freelancer: asAddress(field("freelancer"), "freelancer"),
    payer: asAddress(field("payer"), "payer"),
    token: asAddress(field("token"), "token"),
    amount: asAmount(field(amountName), amountName),
    dueDate: asTime(field("due_date"), "due_date"),
    discountRate: asUnsigned(field("discount_rate"), "discount_rate"),
  };
}

export function asStatus(value: Field): InvoiceStatus {
  const [name] = asList(value, "status");
  const status = STATUSES.find((known) => known === name);
  if (status) return status;
  throw malformed("status", "one that we know");
}

/** A u32 or a u64: the generations differ. */
export function asUnsigned(value: Field, name: string): number {
  const count = typeof value === "bigint" || typeof value === "number" ? Number(value) : -1;
  if (count >= 0 && Number.isSafeInteger(count)) return count;
  throw malformed(name, "a whole number");
}

/** The first contract takes any u64 as a due date, and most of those are no date. */
export function asTime(value: Field, name: string): number {
  return typeof value === "bigint" && value > LATEST_TIME ? LATEST_TIME : asUnsigned(value, name);
}
