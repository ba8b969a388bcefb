import { EventEmitter } from "node:events";
import Fastify from "fastify";
import { z } from "zod";
import { localOnly } from "./local-only.ts";
import { MockResend, type ReceivedMail } from "./providers/resend.ts";
import { MockTwilio, type ReceivedText } from "./providers/twilio.ts";
import { hasIlnSignature, hasNovatipSignature, hasStandardSignature } from "./signatures.ts";

const MOST_LISTED = 200;
/** As in a mail client: styles apply, and nothing runs or loads. */
const MAIL_CSP = "default-src 'none'; style-src 'unsafe-inline'";

/** A tip's names its `event`, and an invoice's its `trigger`. */
const webhookBody = z
  .looseObject({ event: z.string(), trigger: z.string(), id: z.string() })
  .partial();

export interface ReceivedWebhook {
  /** The `webhook-id` header, which a retry repeats. */
  id: string;
  to: string;
  type: string;
  receivedAt: Date;
  signatures: { standard: boolean; novatip?: boolean; iln?: boolean };
  verified: boolean;
  body: z.infer<typeof webhookBody>;
}

/** `url` shows the HTML part. */
export type ListedMail = Omit<ReceivedMail, "html" | "idempotencyKey"> & { url: string };

export interface Inbox {
  url: string;
  arrivals: EventEmitter<{ webhook: [ReceivedWebhook]; mail: [ListedMail]; text: [ReceivedText] }>;
  /** The signing secret of each `/webhooks/:name`. */
  secrets: Map<string, string>;
  /** The settings that send the product's mail and texts here. */
  providerSettings: Record<string, string>;
  close: () => Promise<void>;
}

/**
 * Receives webhooks as a user's server would, sharing no signing code with the product, and mail
 * and texts as their providers would.
 */
export async function openInbox(): Promise<Inbox> {
  const arrivals: Inbox["arrivals"] = new EventEmitter();
  const secrets = new Map<string, string>();
  let webhooks: ReceivedWebhook[] = [];

  const resend = await new MockResend().listen();
  const twilio = await new MockTwilio().listen();
  resend.arrivals.on("message", (mail) => arrivals.emit("mail", listed(mail, url)));
  twilio.arrivals.on("message", (text) => arrivals.emit("text", text));

  const app = Fastify({ forceCloseConnections: true });
  app.addHook("onRequest", localOnly);
  // Signatures cover the body as it was sent, so it must not be parsed first.
  app.addContentTypeParser("application/json", { parseAs: "string" }, (_request, text, done) => {
    done(null, text);
  });

  app.get("/", () => ({
    webhooks,
    mails: newest(resend.received).map((mail) => listed(mail, url)),
    texts: newest(twilio.received),
  }));
  app.get<{ Params: { id: string } }>("/mails/:id", (request, reply) => {
    const mail = resend.received.find(({ id }) => id === request.params.id);
    if (!mail) return reply.code(404).send("The inbox has no such mail.");
    return reply.type("text/html").header("content-security-policy", MAIL_CSP).send(mail.html);
  });
  app.post<{ Params: { to: string }; Body: string }>("/webhooks/:to", (request, reply) => {
    const { to } = request.params;
    const secret = secrets.get(to);
    if (secret === undefined) return reply.code(404).send("The inbox has no such receiver.");
    const body = parseBody(request.body);
    const type = body?.event ?? body?.trigger;
    if (!body || !type)
      return reply.code(400).send('The body must be JSON with an "event" or a "trigger".');

    const headers = request.headers as Record<string, string>;
    const signatures = {
      standard: hasStandardSignature(secret, request.body, headers),
      ...(body.trigger
        ? { iln: hasIlnSignature(secret, request.body, headers) }
        : { novatip: hasNovatipSignature(secret, request.body, headers) }),
    };
    const verified = Object.values(signatures).every(Boolean);
    const id = headers["webhook-id"] ?? "";
    const webhook = { id, to, type, receivedAt: new Date(), signatures, verified, body };
    webhooks = [webhook, ...webhooks].slice(0, MOST_LISTED);
    arrivals.emit("webhook", webhook);
    return verified ? reply.send("Verified.") : reply.code(401).send("A signature is wrong.");
  });

  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  const providerSettings = { ...resend.settings, ...twilio.settings };
  const close = async () => {
    await Promise.all([app.close(), resend.close(), twilio.close()]);
  };
  return { url, arrivals, secrets, providerSettings, close };
}

function newest<Item>(oldestFirst: Item[]): Item[] {
  return oldestFirst.slice(-MOST_LISTED).reverse();
}

function listed(mail: ReceivedMail, inboxUrl: string): ListedMail {
  const { id, receivedAt, from, to, subject, text, headers } = mail;
  return { id, url: `${inboxUrl}/mails/${id}`, receivedAt, from, to, subject, text, headers };
}

function parseBody(text: string): ReceivedWebhook["body"] | undefined {
  try {
    return webhookBody.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
