import type { InvoiceEvent } from "../../chain/contracts/invoice.ts";
import { including, type Invoice } from "./invoice.ts";

/** The invoice after the event. Undefined if the two do not say enough, so that it must be read. */
export function fold(before: Invoice | undefined, event: InvoiceEvent): Invoice | undefined {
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
