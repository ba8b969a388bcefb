import { DAY, later, unixSeconds } from "../../platform/clock.ts";
import type { InvoicePayload } from "../triggers/payload.ts";

/** What a test webhook is about. No invoice has the id 0. */
export const TEST = { trigger: "invoice_funded", invoiceId: 0 } as const;

export function testMessage(address: string, now: Date): { type: string; payload: string } {
  const payload: InvoicePayload = {
    trigger: TEST.trigger,
    actor: "freelancer",
    invoice: {
      id: TEST.invoiceId,
      freelancer: address,
      payer: address,
      amount: "100",
      due_date: unixSeconds(later(now, DAY)),
      discount_rate: 100,
      status: "Funded",
      funder: null,
      funded_at: null,
      created_at: unixSeconds(now),
      updated_at: unixSeconds(now),
    },
    subject: "Webhook Test",
    message: "This is a test. News of your invoices will arrive like this.",
    eventId: null,
    eventType: null,
    token: null,
  };
  return { type: TEST.trigger, payload: JSON.stringify(payload) };
}
