import { DIGEST, type Digest } from "../../delivery/digests/digest.ts";
import { endpointWordings } from "../../delivery/endpoints/wording.ts";
import type { Notice } from "../../delivery/messages/notice.ts";
import type { DeliveryPolicy } from "../../delivery/policy.ts";
import { SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { count, readableTime } from "../../platform/words.ts";
import { TRIGGERS, type InvoicePayload } from "../triggers/payload.ts";
import { ilnHeaders } from "./headers.ts";

export function invoicesDeliveryPolicy(settings: Settings): DeliveryPolicy {
  return {
    headers: ilnHeaders,
    // An app may take the messages of all parties at one URL.
    webhookId: ({ eventId, recipient }) => `${eventId}:${recipient}`,
    mostAttempts: settings.NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS,
    severalInboxes: true,
    templates: {
      ...Object.fromEntries(TRIGGERS.map((trigger) => [trigger, invoiceNotice])),
      [DIGEST]: digestNotice,
      ...endpointWordings(`${settings.APP_BASE_URL}/invoices/webhooks`),
    },
  };
}

function invoiceNotice({ trigger, subject, message, invoice }: InvoicePayload): Notice {
  const { id, status } = invoice;
  const due = readableTime(new Date(invoice.due_date * SECOND));
  return {
    // ILN's subject passes the setting off as the time left. A date is true whenever it is read.
    subject: trigger === "invoice_due_soon" ? `Invoice #${id} is due on ${due}` : subject,
    paragraphs: [message],
    facts: [
      ["Invoice", `#${id}`],
      ["Status", status === "PartiallyFunded" ? "Partially funded" : status],
      ["Due date", due],
    ],
    brief: message,
  };
}

function digestNotice({ count: total, first, last, latest }: Digest<InvoicePayload>): Notice {
  const subject = `${count(total, "update")} on your invoices`;
  const period = `Between ${readableTime(new Date(first))} and ${readableTime(new Date(last))}`;
  const order = total > latest.length ? `the latest ${latest.length}` : "newest first";
  return {
    subject,
    paragraphs: [`${period}, ${order}:`, ...latest.map(({ message }) => message)],
    brief: `${subject}. Latest: ${latest[0]?.message ?? ""}`,
  };
}
