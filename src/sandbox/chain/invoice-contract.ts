import { randomBytes } from "node:crypto";
import { scValToBigInt, StrKey, type xdr } from "@stellar/stellar-sdk";
import { unixSeconds } from "../../platform/clock.ts";
import type { Contract } from "./contract.ts";
import * as layouts from "./invoice-layouts.ts";
import {
  checkStatus,
  checkTerms,
  type InvoiceGeneration,
  type InvoiceRecord,
  type InvoiceTerms,
  newRecord,
  refusal,
  refuseIf,
} from "./invoice-record.ts";
import type { LocalChain } from "./local-chain.ts";
import { emittedBy, u64 } from "./sc-values.ts";

export interface InvoiceContractOptions {
  contractId?: string;
  generation?: InvoiceGeneration;
}

/**
 * ILN's invoice contract on the local chain. Each call is one transaction in the open ledger, and
 * one that is refused changes nothing. It moves no tokens, and shares no code with the decoder.
 */
export class InvoiceContract implements Contract {
  readonly contractId: string;
  /** Changing it is an upgrade: the invoices stay. */
  generation: InvoiceGeneration;
  readonly #chain: LocalChain;
  readonly #invoices: InvoiceRecord[] = [];

  readonly reads = {
    get_invoice: (id: xdr.ScVal): xdr.ScVal => {
      if (id.type !== "scvU64") throw new TypeError("invoice_id must be a u64");
      if (this.#chain.storage.isHidden("Invoice")) throw refusal("InvoiceNotFound");
      return layouts.view(this.generation, this.get(Number(scValToBigInt(id))));
    },
    get_invoice_count: (): xdr.ScVal =>
      u64(this.#chain.storage.isHidden("InvoiceCount") ? 0n : BigInt(this.#invoices.length)),
  };

  constructor(chain: LocalChain, options: InvoiceContractOptions = {}) {
    this.contractId = options.contractId ?? StrKey.encodeContract(randomBytes(32));
    this.generation = options.generation ?? 3;
    this.#chain = chain;
    chain.deploy(this);
  }

  get(id: number): InvoiceRecord {
    const invoice = this.#invoices[id - 1];
    if (!invoice) throw refusal("InvoiceNotFound");
    return invoice;
  }

  /** Adds an invoice without an event, as if from before the node's history. Returns its id. */
  seed(state: InvoiceTerms & Partial<Omit<InvoiceRecord, "id">>): number {
    return this.#invoices.push({ ...newRecord(this.#invoices.length + 1, state), ...state });
  }

  /** Returns the new invoice's id. */
  submit(terms: InvoiceTerms): number {
    checkTerms(terms, this.#now);
    const invoice = newRecord(this.#invoices.length + 1, terms);
    this.#commit(invoice, layouts.submitted(invoice, this.#now));
    return invoice.id;
  }

  update(
    id: number,
    terms: Partial<Pick<InvoiceTerms, "amount" | "dueDate" | "discountRate">>,
  ): void {
    const invoice = { ...this.#while(id, "Pending"), ...terms };
    checkTerms(invoice, this.#now);
    this.#commit(invoice, layouts.updated(invoice));
  }

  transfer(id: number, freelancer: string): void {
    const invoice = this.#while(id, "Pending");
    this.#commit({ ...invoice, freelancer }, layouts.transferred(invoice, freelancer));
  }

  changeToken(id: number, token: string): void {
    const invoice = this.#while(id, "Pending");
    this.#commit({ ...invoice, token }, layouts.tokenChanged(invoice, token));
  }

  /** By default, all that is missing. */
  fund(id: number, funder: string, part?: bigint): void {
    const invoice = this.#while(id, "Pending", "PartiallyFunded");
    const now = this.#now;
    const missing = invoice.amount - invoice.amountFunded;
    const amount = part ?? missing;
    refuseIf(invoice.status === "Pending" && now >= invoice.dueDate, "InvoiceExpired");
    refuseIf(amount <= 0n, "InvalidAmount");
    refuseIf(amount > missing, "OverfundingRejected");
    invoice.amountFunded += amount;
    invoice.funders = [...new Set([...invoice.funders, funder])];
    invoice.status = amount === missing ? "Funded" : "PartiallyFunded";
    if (amount === missing) Object.assign(invoice, { funder, fundedAt: now });
    this.#commit(invoice, layouts.funded(invoice, { funder, amount, now }));
  }

  /** Hands on the position of the funder that the invoice names. */
  transferPosition(id: number, to: string): void {
    const invoice = this.#while(id, "Funded");
    const funders = new Set(invoice.funders.map((each) => (each === invoice.funder ? to : each)));
    const event = layouts.positionTransferred(invoice, to);
    this.#commit({ ...invoice, funder: to, funders: [...funders] }, event);
  }

  /** By default, all that is owed. */
  pay(id: number, part?: bigint): void {
    const invoice = this.#while(id, "Funded");
    const owed = invoice.amount - invoice.amountPaid;
    const amount = part ?? owed;
    refuseIf(amount <= 0n, "InvalidAmount");
    refuseIf(amount > owed, "OverpaymentRejected");
    invoice.amountPaid += amount;
    if (amount === owed) invoice.status = "Paid";
    this.#commit(
      invoice,
      amount === owed ? layouts.paid(invoice, this.#now) : layouts.partlyPaid(invoice, amount),
    );
  }

  claimDefault(id: number, funder: string): void {
    const invoice = this.#while(id, "Funded");
    refuseIf(!invoice.funders.includes(funder), "Unauthorized");
    refuseIf(this.#now < invoice.dueDate, "NotYetDefaulted");
    invoice.status = "Defaulted";
    this.#commit(invoice, layouts.defaulted(invoice, funder, this.#now));
  }

  cancel(id: number): void {
    const invoice = this.#while(id, "Pending", "PartiallyFunded");
    invoice.status = "Cancelled";
    this.#commit(invoice, layouts.ended(invoice));
  }

  expire(id: number): void {
    const invoice = this.#while(id, "Pending");
    refuseIf(this.#now < invoice.dueDate, "NotYetDefaulted");
    invoice.status = "Expired";
    this.#commit(invoice, layouts.ended(invoice));
  }

  dispute(id: number): void {
    refuseIf(this.get(id).wasDisputed, "AlreadyDisputed");
    const invoice = this.#while(id, "Pending", "PartiallyFunded", "Funded");
    const event = layouts.disputed(invoice, this.#now);
    this.#commit({ ...invoice, status: "Disputed", wasDisputed: true }, event);
  }

  resolveDispute(id: number, { upheld }: { upheld: boolean }): void {
    const invoice = { ...this.get(id) };
    refuseIf(invoice.status !== "Disputed", "NotDisputed");
    if (upheld) invoice.status = "Cancelled";
    else if (invoice.amountFunded === invoice.amount) invoice.status = "Funded";
    else invoice.status = invoice.amountFunded > 0n ? "PartiallyFunded" : "Pending";
    const refund = upheld && invoice.amountPaid > 0n ? [layouts.payerRefunded(invoice)] : [];
    this.#commit(invoice, ...refund, layouts.disputeResolved(upheld, this.#now));
  }

  appeal(id: number): void {
    const invoice = this.get(id);
    refuseIf(invoice.wasAppealed, "AlreadyAppealed");
    refuseIf(invoice.status !== "Defaulted", "NotDefaulted");
    const event = layouts.appealed(invoice, this.#now);
    this.#commit({ ...invoice, status: "Appealed", wasAppealed: true }, event);
  }

  resolveAppeal(id: number, { upheld }: { upheld: boolean }): void {
    const invoice = this.get(id);
    refuseIf(invoice.status !== "Appealed", "NotDefaulted");
    const event = layouts.appealResolved(invoice, upheld, this.#now);
    this.#commit({ ...invoice, status: "Defaulted" }, event);
  }

  get #now(): number {
    return unixSeconds(this.#chain.clock());
  }

  /** A copy to change, if the invoice has one of the statuses. */
  #while(id: number, ...allowed: InvoiceRecord["status"][]): InvoiceRecord {
    const invoice = this.get(id);
    checkStatus(invoice, allowed);
    return { ...invoice };
  }

  #commit(invoice: InvoiceRecord, ...events: layouts.InvoiceEventLayout[]): void {
    const bodies = events.map((event) => layouts.inGeneration(this.generation, invoice.id, event));
    this.#chain.submit(bodies.map((body) => emittedBy(this.contractId, body)));
    this.#invoices[invoice.id - 1] = invoice;
  }
}
