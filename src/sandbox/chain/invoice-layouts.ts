import { xdr } from "@stellar/stellar-sdk";
import type { InvoiceGeneration, InvoiceRecord } from "./invoice-record.ts";
import { address, bool, type EventBody, i128, none, struct, u32, u64, vec } from "./sc-values.ts";

type Fields = Record<string, xdr.ScVal>;

/** An event in the words of the third generation, with what the earlier ones say instead. */
export interface InvoiceEventLayout {
  name: string;
  /** Those after the id. */
  topics?: Fields;
  data: Fields;
  second?: { topics?: Fields; data: Fields };
  /** What follows the id. Absent where the first generation has no such call. */
  first?: xdr.ScVal[];
}

export function inGeneration(
  generation: InvoiceGeneration,
  invoiceId: number,
  { name, first, second, ...third }: InvoiceEventLayout,
): EventBody {
  const id = u64(BigInt(invoiceId));
  if (generation === 1) {
    if (!first) throw new Error(`The first generation of the contract has no ${name} event.`);
    return { name, topics: [], data: first.length === 0 ? id : vec([id, ...first]) };
  }
  const { topics = {}, data } = generation === 2 ? { ...third, ...second } : third;
  const repeated = generation === 3 && { invoice_id: id, ...topics };
  return { name, topics: [id, ...Object.values(topics)], data: struct({ ...repeated, ...data }) };
}

const variant = (name: string): xdr.ScVal => vec([xdr.ScVal.scvSymbol(name)]);
const time = (seconds: number): xdr.ScVal => u64(BigInt(seconds));
const HASH = xdr.ScVal.scvBytes(new Uint8Array(32).fill(7));

function optional<Value>(value: Value | null, encode: (value: Value) => xdr.ScVal): xdr.ScVal {
  return value === null ? none() : encode(value);
}

const FIELDS = {
  freelancer: (invoice) => address(invoice.freelancer),
  payer: (invoice) => address(invoice.payer),
  token: (invoice) => address(invoice.token),
  amount: (invoice) => i128(invoice.amount),
  amount_funded: (invoice) => i128(invoice.amountFunded),
  amount_paid: (invoice) => i128(invoice.amountPaid),
  due_date: (invoice) => time(invoice.dueDate),
  discount_rate: (invoice) => u32(invoice.discountRate),
  status: (invoice) => variant(invoice.status),
  funder: (invoice) => optional(invoice.funder, address),
  funded_at: (invoice) => optional(invoice.fundedAt, time),
  referral_code: () => variant("None"),
} satisfies Record<string, (invoice: InvoiceRecord) => xdr.ScVal>;

function pick(invoice: InvoiceRecord, ...names: (keyof typeof FIELDS)[]): Fields {
  return Object.fromEntries(names.map((name) => [name, FIELDS[name](invoice)]));
}

const PARTIES = ["freelancer", "payer"] as const;
const TERMS = ["token", "due_date", "discount_rate", "status"] as const;

function discountOf({ amount, discountRate }: InvoiceRecord): bigint {
  return (amount * BigInt(discountRate)) / 10_000n;
}

/** What `get_invoice` answers. */
export function view(generation: InvoiceGeneration, invoice: InvoiceRecord): xdr.ScVal {
  return struct({
    id: u64(BigInt(invoice.id)),
    ...pick(invoice, ...PARTIES, ...TERMS, "amount", "amount_funded", "funder", "funded_at"),
    ...(generation > 1 && {
      ...pick(invoice, "amount_paid", "referral_code"),
      due_date: u32(invoice.dueDate),
      funded_at: optional(invoice.fundedAt, u32),
      submitter_reputation: u32(50),
    }),
  });
}

export function updated(invoice: InvoiceRecord): InvoiceEventLayout {
  const data = pick(invoice, ...TERMS, "amount");
  return { name: "updated", topics: pick(invoice, ...PARTIES), data };
}

export function submitted(invoice: InvoiceRecord, now: number): InvoiceEventLayout {
  const { topics, data: terms } = updated(invoice);
  const second = { data: { ...terms, timestamp: time(now) } };
  const data = { ...second.data, ...pick(invoice, "referral_code") };
  return { name: "submitted", topics, data, second, first: [] };
}

export function funded(
  invoice: InvoiceRecord,
  { funder, amount, now }: { funder: string; amount: bigint; now: number },
): InvoiceEventLayout {
  const lp = address(funder);
  const shared = {
    ...pick(invoice, ...PARTIES, ...TERMS, "amount_funded", "funded_at"),
    fund_amount: i128(amount),
    invoice_amount: i128(invoice.amount),
  };
  const days = Math.max(0, Math.floor((invoice.dueDate - now) / 86_400));
  const yieldBps = u32(Math.floor((invoice.discountRate * days) / 365) % 2 ** 32);
  const data = { ...shared, lp, effective_yield_bps: yieldBps, timestamp: time(now) };
  return { name: "funded", topics: { funder: lp }, data, second: { data: shared }, first: [lp] };
}

export function partlyPaid(invoice: InvoiceRecord, amount: bigint): InvoiceEventLayout {
  const data = {
    amount_paid_now: i128(amount),
    total_amount_paid: i128(invoice.amountPaid),
    remaining_amount: i128(invoice.amount - invoice.amountPaid),
  };
  return { name: "partially_paid", topics: pick(invoice, "payer"), data };
}

export function paid(invoice: InvoiceRecord, now: number): InvoiceEventLayout {
  const payer = pick(invoice, "payer");
  const discount = i128(discountOf(invoice));
  const shared = {
    ...pick(invoice, "freelancer", "token", "status"),
    paid_on_time: bool(now <= invoice.dueDate),
  };
  const payout = { lp_earned: discount, lp_payout: i128(invoice.amount) };
  const terms = pick(invoice, "amount", "due_date", "funder");
  return {
    name: "paid",
    topics: { ...payer, lp: optional(invoice.funders[0] ?? null, address) },
    data: {
      ...shared,
      ...payout,
      ...pick(invoice, "amount_paid"),
      settlement_timestamp: time(now),
    },
    second: { topics: payer, data: { ...shared, ...terms, discount_amount: discount } },
    first: [],
  };
}

export function defaulted(invoice: InvoiceRecord, by: string, now: number): InvoiceEventLayout {
  const data = {
    ...pick(invoice, ...PARTIES, "token", "amount", "due_date", "status"),
    defaulted_at: time(now),
    // Despite its name, this is what the funders got back.
    discount_amount: i128(invoice.amount - discountOf(invoice)),
  };
  return { name: "defaulted", topics: { funder: address(by) }, data, first: [] };
}

export function ended(invoice: InvoiceRecord): InvoiceEventLayout {
  return { name: invoice.status.toLowerCase(), data: pick(invoice, "freelancer", "status") };
}

export function transferred(invoice: InvoiceRecord, to: string): InvoiceEventLayout {
  const parties = { old_freelancer: address(invoice.freelancer), new_freelancer: address(to) };
  const data = { ...parties, ...pick(invoice, "status") };
  return { name: "transferred", data, first: Object.values(parties) };
}

export function positionTransferred(invoice: InvoiceRecord, to: string): InvoiceEventLayout {
  const data = { old_lp: FIELDS.funder(invoice), new_lp: address(to), ...pick(invoice, "status") };
  return { name: "lp_position_transferred", data };
}

export function tokenChanged(invoice: InvoiceRecord, to: string): InvoiceEventLayout {
  const data = { old_token: address(invoice.token), new_token: address(to) };
  return { name: "token_changed", data };
}

export function disputed(invoice: InvoiceRecord, now: number): InvoiceEventLayout {
  const data = { reason_hash: HASH, disputed_at: time(now) };
  return { name: "disputed", topics: pick(invoice, "payer"), data };
}

export function disputeResolved(upheld: boolean, now: number): InvoiceEventLayout {
  const data = { resolution: u32(upheld ? 1 : 2), resolved_at: time(now) };
  return { name: "dispute_resolved", topics: { resolution_hash: HASH }, data };
}

export function payerRefunded(invoice: InvoiceRecord): InvoiceEventLayout {
  const data = { amount: i128(invoice.amountPaid) };
  return { name: "dispute_upheld_payer_refund", topics: pick(invoice, "payer"), data };
}

export function appealed(invoice: InvoiceRecord, now: number): InvoiceEventLayout {
  const data = { evidence_hash: HASH, appealed_at: time(now) };
  return { name: "default_appealed", topics: pick(invoice, "payer"), data };
}

export function appealResolved(
  invoice: InvoiceRecord,
  upheld: boolean,
  now: number,
): InvoiceEventLayout {
  const data = { upheld: bool(upheld), resolved_at: time(now) };
  return { name: "appeal_resolved", topics: pick(invoice, "payer"), data };
}
