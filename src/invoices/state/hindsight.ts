import type { ChainInvoice, InvoiceEvent } from "../../chain/contracts/invoice.ts";
import type { Invoice } from "./invoice.ts";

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
