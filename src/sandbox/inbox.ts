import { EventEmitter } from "node:events";
import Fastify from "fastify";
import { z } from "zod";
import { systemClock, type Clock } from "../platform/clock.ts";
import { localOnly } from "./local-only.ts";
import { sendMail } from "./mail-page.ts";
import { MockResend, type ReceivedMail } from "./providers/resend.ts";
import { MockTwilio, type ReceivedText } from "./providers/twilio.ts";
import {
  hasIlnSignature,
  hasJorviSignature,
  hasNovatipSignature,
  hasStandardSignature,
  type Signatures,
} from "./signatures.ts";

const MOST_LISTED = 200;

/** A tip's names its `event`, an invoice's its `trigger`, and billing's its `type`. */
const webhookBody = z
  .looseObject({ event: z.string(), trigger: z.string(), type: z.string(), id: z.string() })
  .partial();

export interface ReceivedWebhook {
  /** Counts from 1, in order of arrival. */
  number: number;
  /** The `webhook-id` header, which a retry repeats. */
  id: string;
  to: string;
  type: string;
  receivedAt: Date;
  signatures: Signatures;
  verified: boolean;
  body: z.infer<typeof webhookBody>;
}

/** `url` shows the HTML part. */
export type ListedMail = Omit<ReceivedMail, "html" | "idempotencyKey"> & { url: string };

interface Contents {
  webhooks: ReceivedWebhook[];
  mails: ListedMail[];
  texts: ReceivedText[];
}

export interface Inbox {
  url: string;
  /** Newest first. */
  list: () => Contents;
  htmlOf: (mailId: string) => string | undefined;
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
export async function openInbox(clock: Clock = systemClock): Promise<Inbox> {
  const arrivals: Inbox["arrivals"] = new EventEmitter();
  const secrets = new Map<string, string>();
  const contents: Contents = { webhooks: [], mails: [], texts: [] };
  const list = () => contents;
  arrivals.on("webhook", (webhook) => keep(contents.webhooks, webhook));
  arrivals.on("mail", (mail) => keep(contents.mails, mail));
  arrivals.on("text", (text) => keep(contents.texts, text));

  const resend = await new MockResend().listen();
  const twilio = await new MockTwilio().listen();
  resend.arrivals.on("message", (mail) =>
    arrivals.emit("mail", listed({ ...mail, receivedAt: clock() }, url)),
  );
  twilio.arrivals.on("message", (text) => arrivals.emit("text", { ...text, receivedAt: clock() }));
  const htmlOf = (mailId: string) => resend.received.find(({ id }) => id === mailId)?.html;

  const app = Fastify({ forceCloseConnections: true });
  app.addHook("onRequest", localOnly);
  // Signatures cover the body as it was sent, so it must not be parsed first.
  app.addContentTypeParser("application/json", { parseAs: "string" }, (_request, text, done) => {
    done(null, text);
  });

  app.get("/", list);
  app.get<{ Params: { id: string } }>("/mails/:id", (request, reply) =>
    sendMail(reply, htmlOf(request.params.id)),
  );
  app.post<{ Params: { to: string }; Body: string }>("/webhooks/:to", (request, reply) => {
    const { to } = request.params;
    const secret = secrets.get(to);
    if (secret === undefined) return reply.code(404).send("The inbox has no such receiver.");
    const body = parseBody(request.body);
    const type = body?.event ?? body?.trigger ?? body?.type;
    if (!body || !type)
      return reply.code(400).send('The body must be JSON with an "event", "trigger" or "type".');

    const headers = request.headers as Record<string, string>;
    const signatures = {
      standard: hasStandardSignature(secret, request.body, headers),
      ...(body.event && { novatip: hasNovatipSignature(secret, request.body, headers) }),
      ...(body.trigger && { iln: hasIlnSignature(secret, request.body, headers) }),
      ...(body.type && { jorvi: hasJorviSignature(secret, request.body, headers) }),
    };
    const verified = Object.values(signatures).every(Boolean);
    const id = headers["webhook-id"] ?? "";
    const number = (contents.webhooks[0]?.number ?? 0) + 1;
    const webhook = { number, id, to, type, receivedAt: clock(), signatures, verified, body };
    arrivals.emit("webhook", webhook);
    return verified ? reply.send("Verified.") : reply.code(401).send("A signature is wrong.");
  });

  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  const providerSettings = { ...resend.settings, ...twilio.settings };
  const close = async () => {
    await Promise.all([app.close(), resend.close(), twilio.close()]);
  };
  return { url, list, htmlOf, arrivals, secrets, providerSettings, close };
}

function keep<Item>(newestFirst: Item[], item: Item): void {
  if (newestFirst.unshift(item) > MOST_LISTED) newestFirst.pop();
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
