import { createHash } from "node:crypto";
import type { Settings } from "../../../platform/config/settings.ts";
import { messageOf } from "../../../platform/operator-error.ts";
import type { Channel, Message, Outcome } from "../../channel.ts";
import { renderEmail } from "../../messages/email.ts";
import type { Notice } from "../../messages/notice.ts";
import { webUrl } from "../../messages/plain-text.ts";
import { BAD_RECIPIENT, refusal, RETRY } from "../refusal.ts";
import { emailAddress } from "./fields.ts";
import { withoutAddresses, type Transport } from "./transport.ts";

export interface Letter {
  to: string;
  notice: Notice;
  /** Lets the route see that a letter is being sent again. */
  key: string;
  unsubscribeUrl?: string;
}

export interface Mailer {
  slots: number;
  timeoutMs: number;
  /** Never rejects. */
  send(letter: Letter): Promise<Outcome>;
  close(): Promise<void>;
}

/** Undefined when no route for mail is configured. */
export async function createMailer(settings: Settings): Promise<Mailer | undefined> {
  const { EMAIL_FROM: from, APP_NAME: appName } = settings;
  const transport = await openTransport(settings);
  if (!transport || from === undefined) return undefined;

  return {
    slots: settings.PROVIDER_CONCURRENCY,
    timeoutMs: settings.PROVIDER_TIMEOUT_MS,
    async send({ to: given, notice, key, unsubscribeUrl }) {
      const to = emailAddress.safeParse(given).data;
      if (to === undefined) return refusal(BAD_RECIPIENT, null, "This is not an email address.");
      try {
        const email = renderEmail(notice, { appName, unsubscribeUrl });
        const headers = headersFor(webUrl(unsubscribeUrl));
        return await transport.send({ ...email, from, to, headers }, key);
      } catch (error) {
        return refusal(RETRY, null, withoutAddresses(messageOf(error), to));
      }
    },
    close: () => transport.close(),
  };
}

/** Each SDK takes time and memory to load, so only the one in use is. */
async function openTransport(settings: Settings): Promise<Transport | undefined> {
  const { RESEND_API_KEY, RESEND_BASE_URL, SMTP_URL, PROVIDER_TIMEOUT_MS } = settings;
  if (RESEND_API_KEY !== undefined) {
    const { resendTransport } = await import("./resend.ts");
    return resendTransport(RESEND_API_KEY, RESEND_BASE_URL, PROVIDER_TIMEOUT_MS);
  }
  if (SMTP_URL !== undefined) {
    const { smtpTransport } = await import("./smtp.ts");
    return smtpTransport(SMTP_URL, settings.PROVIDER_CONCURRENCY, PROVIDER_TIMEOUT_MS);
  }
  return undefined;
}

/** RFC 3834 keeps out-of-office replies away, and RFC 8058 gives a one-click unsubscribe. */
function headersFor(unsubscribeUrl: string | undefined): Record<string, string> {
  return {
    "Auto-Submitted": "auto-generated",
    ...(unsubscribeUrl !== undefined && {
      "List-Unsubscribe": `<${unsubscribeUrl}>`,
      "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }),
  };
}

/** Each should answer the same for every attempt: a retry that differs counts as another mail. */
export interface EmailContent {
  noticeOf: (message: Message) => Notice;
  unsubscribeUrl: (message: Message) => string;
}

export function emailChannel(mailer: Mailer, content: EmailContent): Channel {
  return {
    name: "email",
    slots: mailer.slots,
    // One at a time, so that a person's mails leave in order.
    slotsPerEndpoint: 1,
    timeoutMs: mailer.timeoutMs,
    send: async (message) =>
      mailer.send({
        to: message.address,
        notice: content.noticeOf(message),
        key: keyOf(message),
        unsubscribeUrl: content.unsubscribeUrl(message),
      }),
    close: () => mailer.close(),
  };
}

function keyOf({ product, eventId, eventType, recipient, address }: Message): string {
  const identity = JSON.stringify([product, eventId, eventType, recipient, address]);
  return createHash("sha256").update(identity).digest("hex");
}
