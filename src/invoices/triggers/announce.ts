import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import type { NewEvent } from "../../delivery/events.ts";
import type { Announcement } from "../state/advance.ts";
import type { Invoice } from "../state/invoice.ts";
import type { Actor, InvoicePayload, Reminder } from "./payload.ts";
import { messagesOf, subjectOf } from "./wording.ts";

type EventFields = Pick<InvoicePayload, "trigger" | "eventId" | "eventType" | "token"> & {
  id: string;
  warningHours?: number;
};

export function announce(
  { eventId, type, invoice }: Announcement,
  token: TokenInfo | null = null,
): NewEvent[] {
  const trigger = `invoice_${type}` as const;
  return toEachParty(invoice, { id: eventId, trigger, eventId, eventType: type, token });
}

export function remind(
  invoice: Invoice,
  { trigger, warningHours }: { trigger: Reminder; warningHours: number },
  token: TokenInfo | null = null,
): NewEvent[] {
  // The due date keeps it apart from the same invoice id of an earlier contract.
  const id = `${trigger}:${invoice.id}:${invoice.dueDate}`;
  return toEachParty(invoice, { id, trigger, eventId: null, eventType: null, token, warningHours });
}

function toEachParty(invoice: Invoice, fields: EventFields): NewEvent[] {
  const { id, trigger, eventId, eventType, token, warningHours } = fields;
  const messages = messagesOf(trigger, invoice, token);
  const shown = {
    id: invoice.id,
    freelancer: invoice.freelancer,
    payer: invoice.payer,
    amount: String(invoice.amount),
    due_date: invoice.dueDate,
    discount_rate: invoice.discountRate,
    status: invoice.status,
    funder: invoice.funder,
    funded_at: invoice.fundedAt,
    created_at: invoice.createdAt,
    updated_at: invoice.updatedAt,
  };
  return [...partiesOf(invoice)].map(([recipient, actor]) => {
    const payload: InvoicePayload = {
      trigger,
      actor,
      invoice: shown,
      subject: subjectOf(trigger, actor, invoice.id, warningHours),
      message: messages[actor],
      eventId,
      eventType,
      token,
    };
    return { id, type: trigger, recipient, payload: JSON.stringify(payload) };
  });
}

/** An address with two roles is told once: as the payer if it is that, who has to act. */
function partiesOf({ freelancer, payer, funders }: Invoice): Map<string, Actor> {
  const parties = new Map<string, Actor>().set(freelancer, "freelancer").set(payer, "payer");
  for (const funder of funders) if (!parties.has(funder)) parties.set(funder, "lp");
  return parties;
}
