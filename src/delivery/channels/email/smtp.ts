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

const MAY_NOT_SEND = { fix: "Let the account in SMTP_URL send as EMAIL_FROM, from this host." };

/**
 * Objections to us, which many servers keep until they have the recipient or the whole message.
 * Reply codes do not tell them from objections to the mail, so only the words can.
 */
const OUR_FAULTS: [RegExp, Sorted][] = [
  [/relay(ing)? (access )?(denied|not (permitted|allowed))|unable to relay/i, MAY_NOT_SEND],
  [/(sender( address)?|client host|helo command) .{0,40}(rejected|refused|blocked)/i, MAY_NOT_SEND],
  [/SendAsDenied|not (allowed|authori[sz]ed|permitted) to (send|perform)/i, MAY_NOT_SEND],
  // Enhanced status codes: a bad sender address, a login that is needed, no right to send as it.
  [/\b5\.(1\.[78]|7\.(57|60))\b/, MAY_NOT_SEND],
  [
    /not verified|unverified|verified sender|sender verify failed/i,
    { fix: "Verify EMAIL_FROM with the mail provider." },
  ],
  [
    /sending (is )?(paused|suspended|disabled)|(daily|sending) (\w+ )?(limit|quota)|credits exceeded/i,
    { fix: "Check the account's state and quota with the mail provider." },
  ],
  // Only some recipients' servers insist on these.
  [
    /\b5\.7\.2[0-7]\b|\b(SPF|DKIM|DMARC)\b/,
    { fix: "Set up SPF and DKIM for the domain of EMAIL_FROM.", thisOneOnly: true },
  ],
];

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
        return refusal(sort(error, mail.to), error.responseCode ?? null, report);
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

function sort({ code, command, responseCode = 0, message }: NodemailerError, to: string): Sorted {
  // The recipient chose their address, so its words must not count.
  const words = withoutAddresses(message, to);
  if (/not verified/i.test(words) && message.toLowerCase().includes(to)) {
    const fix = "Take the mail account out of its trial, or verify the recipient there.";
    return { fix, thisOneOnly: true };
  }
  const ours = responseCode > 0 && OUR_FAULTS.find(([pattern]) => pattern.test(words));
  if (ours) return ours[1];
  if (responseCode >= 400 && responseCode < 500) return RETRY;
  if (code === "EAUTH" || code === "ENOAUTH" || responseCode === 530) {
    return { fix: "Check the user name and password in SMTP_URL." };
  }
  if (code === "ETLS" || (code === "ESOCKET" && /certificate|SSL routines/.test(message))) {
    return { fix: "Check the scheme and port in SMTP_URL, and the server's TLS certificate." };
  }
  if (responseCode === 0) return RETRY;
  if (command === "RCPT TO") return BAD_RECIPIENT;
  return command === "DATA" ? PERMANENT : MAY_NOT_SEND;
}
