import type { Audience, StoredEvent } from "../../delivery/channels/websocket/audience.ts";
import { PRODUCT } from "../product.ts";
import type { InvoicePayload, Trigger } from "../triggers/payload.ts";

/** ILN's names. Whatever else is stored for an address is meant for its inbox. */
const FRAME_TYPES: Partial<Record<string, string>> = {
  invoice_submitted: "submitted",
  invoice_funded: "funded",
  invoice_paid: "paid",
  invoice_defaulted: "defaulted",
  invoice_disputed: "disputed",
  invoice_due_soon: "due_date_warning",
  invoice_overdue: "overdue",
} satisfies Record<Trigger, string>;

export const invoicesAudience: Audience = {
  product: PRODUCT,
  byAddress: {
    // Any address may become a party.
    recipients: (addresses) => Promise.resolve(new Map(addresses.map((each) => [each, each]))),
    show: (events) => Promise.resolve(events.map(frameOf)),
  },
};

function frameOf(event: StoredEvent): object | undefined {
  const type = FRAME_TYPES[event.type];
  if (type === undefined) return undefined;
  const { invoice } = JSON.parse(event.payload) as InvoicePayload;
  return {
    type,
    invoiceId: invoice.id,
    freelancer: invoice.freelancer,
    payer: invoice.payer,
    funder: invoice.funder ?? undefined,
    amount: invoice.amount,
    dueDate: invoice.due_date,
    discountRate: invoice.discount_rate,
  };
}
