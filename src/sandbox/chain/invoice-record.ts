import { ContractError } from "./contract.ts";

/** 1 emits bare ids, 2 emits maps, and 3 repeats its topics in them. */
export type InvoiceGeneration = 1 | 2 | 3;

export interface InvoiceTerms {
  freelancer: string;
  payer: string;
  token: string;
  amount: bigint;
  /** Unix seconds. */
  dueDate: number;
  /** Basis points. */
  discountRate: number;
}

/** An invoice as the contract stores it. */
export interface InvoiceRecord extends InvoiceTerms {
  id: number;
  status: keyof typeof REFUSAL_WHILE;
  funder: string | null;
  fundedAt: number | null;
  amountFunded: bigint;
  amountPaid: bigint;
  /** In the order of their first contributions. */
  funders: string[];
  wasDisputed: boolean;
  wasAppealed: boolean;
}

const CODES = {
  InvoiceNotFound: 1,
  AlreadyFunded: 2,
  AlreadyPaid: 3,
  NotFunded: 4,
  Unauthorized: 5,
  InvalidAmount: 6,
  InvalidDiscountRate: 7,
  InvalidDueDate: 8,
  InvoiceDefaulted: 9,
  NotYetDefaulted: 11,
  OverfundingRejected: 12,
  InvoiceExpired: 13,
  AlreadyCancelled: 15,
  AlreadyAppealed: 17,
  NotDefaulted: 19,
  InvoiceAppealed: 22,
  AlreadyDisputed: 23,
  NotDisputed: 24,
  InvoiceDisputed: 25,
  OverpaymentRejected: 30,
};

const REFUSAL_WHILE = {
  Pending: "NotFunded",
  PartiallyFunded: "NotFunded",
  Funded: "AlreadyFunded",
  Paid: "AlreadyPaid",
  Defaulted: "InvoiceDefaulted",
  Appealed: "InvoiceAppealed",
  Disputed: "InvoiceDisputed",
  Expired: "InvoiceExpired",
  Cancelled: "AlreadyCancelled",
} as const;

export function refuseIf(condition: boolean, reason: keyof typeof CODES): void {
  if (condition) throw refusal(reason);
}

export function refusal(reason: keyof typeof CODES): ContractError {
  return new ContractError(CODES[reason]);
}

export function checkStatus({ status }: InvoiceRecord, allowed: InvoiceRecord["status"][]): void {
  // A call that needs a pending invoice takes a first contribution as funding.
  refuseIf(status === "PartiallyFunded" && allowed.join() === "Pending", "AlreadyFunded");
  refuseIf(!allowed.includes(status), REFUSAL_WHILE[status]);
}

/** The real contract also has a least amount and term, which would only slow a demonstration. */
export function checkTerms({ amount, discountRate, dueDate }: InvoiceTerms, now: number): void {
  refuseIf(amount <= 0n, "InvalidAmount");
  refuseIf(discountRate === 0 || discountRate > 5000, "InvalidDiscountRate");
  refuseIf(dueDate <= now, "InvalidDueDate");
}

export function newRecord(id: number, terms: InvoiceTerms): InvoiceRecord {
  return {
    ...{ id, ...terms, status: "Pending", funder: null, fundedAt: null, funders: [] },
    ...{ amountFunded: 0n, amountPaid: 0n, wasDisputed: false, wasAppealed: false },
  };
}
