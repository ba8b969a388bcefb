// What each event does to an invoice, forwards and backwards.
import type { ChainInvoice, InvoiceEvent } from "../../chain/contracts/invoice.ts";
import { including, type Invoice } from "./invoice.ts";

/** The invoice after the event. Undefined if the two do not say enough, so that it must be read. */
export function applyEvent(before: Invoice | undefined, event: InvoiceEvent): Invoice | undefined {
  const invoice = before ?? firstSight(event);
  const changes = invoice && changesBy(event, invoice);
  return changes && { ...invoice, ...changes, updatedAt: event.at };
}

const UNFUNDED = { funder: null, fundedAt: null, funders: [], amountFunded: 0n, amountPaid: 0n };

function firstSight(event: InvoiceEvent): Invoice | undefined {
  const { invoiceId: id, at } = event;
  const terms = event.kind === "funded" ? event.funding?.terms : "terms" in event && event.terms;
  if (!terms) return undefined;
  return { id, ...terms, status: "Pending", ...UNFUNDED, createdAt: at, updatedAt: at };
}

function changesBy(event: InvoiceEvent, invoice: Invoice): Partial<Invoice> | undefined {
  switch (event.kind) {
    case "submitted":
      return { ...event.terms, ...UNFUNDED, status: "Pending", createdAt: event.at };
    case "updated":
      return { ...event.terms, status: event.status };
    case "transferred":
      return { status: "Pending", freelancer: event.to };
    case "token-changed":
      return { status: "Pending", token: event.to };
    case "funded": {
      if (!event.funding) return undefined;
      const { terms, amountFunded, fundedAt } = event.funding;
      return {
        ...terms,
        status: fundedAt === null ? "PartiallyFunded" : "Funded",
        funder: fundedAt === null ? null : event.funder,
        funders: including(invoice.funders, event.funder),
        fundedAt,
        amountFunded,
        amountPaid: 0n,
      };
    }
    case "position-transferred": {
      const others = invoice.funders.filter((funder) => funder !== event.from);
      return { status: "Funded", funder: event.to, funders: including(others, event.to) };
    }
    case "partly-paid":
      return { status: "Funded", amountPaid: event.amountPaid };
    case "paid": {
      const funders = including(invoice.funders, event.funder);
      return { status: "Paid", funders, amountPaid: invoice.amount };
    }
    case "defaulted":
      return { status: "Defaulted", funders: including(invoice.funders, event.funder) };
    case "disputed":
      return { status: "Disputed" };
    case "dispute-rejected":
      if (invoice.fundedAt !== null) return { status: "Funded" };
      return { status: invoice.amountFunded > 0n ? "PartiallyFunded" : "Pending" };
    case "status-changed":
      return { status: event.status };
  }
}

/**
 * An invoice before `events`, from a state that may include them, and more. The status is left to
 * the events, since each of them sets it.
 */
export function rewind(later: Invoice, events: InvoiceEvent[]): Invoice {
  const invoice = events.reduceRight(undo, later);
  const at = events[0]?.at ?? Infinity;
  const isFundedSince = invoice.fundedAt !== null && invoice.fundedAt > at;
  return {
    ...(isFundedSince ? beforeFunding(invoice) : invoice),
    createdAt: Math.min(invoice.createdAt, at),
  };
}

function undo(invoice: Invoice, event: InvoiceEvent): Invoice {
  switch (event.kind) {
    case "transferred":
      return { ...invoice, freelancer: event.from };
    case "token-changed":
      return { ...invoice, token: event.from };
    case "position-transferred": {
      if (invoice.funder !== event.to) return invoice;
      const funders = invoice.funders.map((funder) => (funder === event.to ? event.from : funder));
      return { ...invoice, funder: event.from, funders };
    }
    case "funded":
      return beforeFunding(invoice);
    default:
      return invoice;
  }
}

function beforeFunding(invoice: Invoice): Invoice {
  const funders = invoice.funders.filter((funder) => funder !== invoice.funder);
  return { ...invoice, funder: null, fundedAt: null, funders, amountPaid: 0n };
}

/**
 * The first generation's `funded` names only the funder. Whether that contribution was the last
 * shows in a later state: it is if the funding ended then, with that funder.
 */
export function withFunding(events: InvoiceEvent[], later: ChainInvoice): InvoiceEvent[] {
  const last = events.findLast(({ kind }) => kind === "funded");
  const handover = events.find(({ kind }) => kind === "position-transferred");
  const lastFunder = handover && "from" in handover ? handover.from : later.funder;
  const { freelancer, payer, token, amount, dueDate, discountRate, amountFunded } = later;
  const terms = { freelancer, payer, token, amount, dueDate, discountRate };

  return events.map((event) => {
    if (event.kind !== "funded" || event.funding) return event;
    const isLast =
      event === last && event.funder === lastFunder && event.at >= (later.fundedAt ?? Infinity);
    return { ...event, funding: { terms, amountFunded, fundedAt: isLast ? later.fundedAt : null } };
  });
}
