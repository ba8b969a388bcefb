import { DIGEST, type Digest } from "../../delivery/digests/digest.ts";
import { ENDPOINT_PAUSED, type EndpointNotice } from "../../delivery/endpoints/health.ts";
import { pausedNotice } from "../../delivery/endpoints/wording.ts";
import type { Notice } from "../../delivery/messages/notice.ts";
import type { Voice } from "../../delivery/voice.ts";
import { SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { readableTime } from "../../platform/words.ts";
import { TRIGGERS, type InvoicePayload } from "../triggers/payload.ts";
import { ilnHeaders } from "./headers.ts";

export function invoicesVoice(settings: Settings): Voice {
  return {
    headers: ilnHeaders,
    // An app may take the messages of all parties at one URL.
    webhookId: ({ eventId, recipient }) => `${eventId}:${recipient}`,
    mostAttempts: settings.NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS,
    wordings: {
      ...Object.fromEntries(TRIGGERS.map((trigger) => [trigger, invoiceNotice])),
      [DIGEST]: digestNotice,
      [ENDPOINT_PAUSED]: pausedWebhookNotice,
    },
  };
}

function invoiceNotice({ subject, message, invoice }: InvoicePayload): Notice {
  const { id, status } = invoice;
  const due = new Date(invoice.due_date * SECOND).toISOString();
  return {
    subject,
    paragraphs: [message],
    facts: [
      ["Invoice", `#${id}`],
      ["Status", status],
      ["Due date", due],
    ],
    brief: `${subject} Invoice #${id} Status: ${status} Due date: ${due}`,
  };
}

function digestNotice({ count, first, last, latest }: Digest<InvoicePayload>): Notice {
  const updates = count === 1 ? "1 update" : `${count.toLocaleString("en-US")} updates`;
  const subject = `${updates} on your invoices`;
  const period = `Between ${readableTime(new Date(first))} and ${readableTime(new Date(last))}`;
  const order = count > latest.length ? `the latest ${latest.length}` : "newest first";
  return {
    subject,
    paragraphs: [`${period}, ${order}:`, ...latest.map(({ message }) => message)],
    brief: `${subject}. Latest: ${latest[0]?.subject ?? ""}`,
  };
}

/** A subscriber knows a webhook by its number, so the endpoint's own id would mean nothing. */
function pausedWebhookNotice(paused: EndpointNotice): Notice {
  const { subject, paragraphs, facts } = pausedNotice(paused);
  return {
    subject,
    paragraphs: [...paragraphs, "Your list of invoice subscriptions shows which one it is."],
    facts: facts?.filter(([, value]) => value !== paused.endpointId),
  };
}
