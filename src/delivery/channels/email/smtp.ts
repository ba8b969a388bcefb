import { createHash } from "node:crypto";
import { createTransport, type NodemailerError } from "nodemailer";
import {
  BAD_RECIPIENT,
  DELIVERED,
  PERMANENT,
  refusal,
  RETRY,
  unanswered,
  type Sorted,
} from "../refusal.ts";
import { withoutAddresses, type Transport } from "./transport.ts";

/** Many servers keep these objections, which are to us, until they are given a recipient. */
const SENDER_REFUSED =
  /relay(ing)? (access )?(denied|not (permitted|allowed))|(sender address|client host) rejected/i;

/** A password never travels in the clear, unless the URL says that it may. */
export function smtpServer(url: string): { url: string; requireTLS: boolean } {
  const { password, searchParams } = new URL(url);
  return { url, requireTLS: password !== "" && !searchParams.has("requireTLS") };
}

export function smtpTransport(url: string, maxConnections: number, timeoutMs: number): Transport {
  const pool = createTransport({ ...smtpServer(url), pool: true, maxConnections });

  return {
    async send(mail, key) {
      const signal = AbortSignal.timeout(timeoutMs);
      try {
        await pool.sendMail({ ...mail, messageId: messageId(key, mail.from), signal });
        return { verdict: DELIVERED, statusCode: 250, response: "The mail server accepted it." };
      } catch (thrown) {
        if (signal.aborted) return unanswered("The mail server", timeoutMs);
        const error = thrown as NodemailerError;
        const report = `SMTP: ${withoutAddresses(error.message, mail.to)}`;
        return refusal(sort(error), error.responseCode ?? null, report);
      }
    },
    close() {
      pool.close();
      return Promise.resolve();
    },
  };
}

/** SMTP has no idempotency, but many mailboxes show only one of the mails that share an id. */
function messageId(key: string, from: string): string {
  const domain = from.slice(from.lastIndexOf("@") + 1).replace(">", "");
  return `<${createHash("sha256").update(key).digest("hex").slice(0, 32)}@${domain}>`;
}

function sort({ code, command, responseCode = 0, message }: NodemailerError): Sorted {
  if (responseCode >= 400 && responseCode < 500) return RETRY;
  if (code === "EAUTH" || code === "ENOAUTH" || responseCode === 530) {
    return { fix: "Check the user name and password in SMTP_URL." };
  }
  if (code === "ETLS" || (code === "ESOCKET" && /certificate|SSL routines/.test(message))) {
    return { fix: "Check the scheme and port in SMTP_URL, and the server's TLS certificate." };
  }
  if (responseCode === 0) return RETRY;
  if (command === "RCPT TO" && !SENDER_REFUSED.test(message)) return BAD_RECIPIENT;
  if (command === "DATA") return PERMANENT;
  return { fix: "Let the account in SMTP_URL send as EMAIL_FROM, from this host." };
}
