import { createHmac, timingSafeEqual } from "node:crypto";
import { EventEmitter } from "node:events";
import Fastify from "fastify";
import { Webhook } from "standardwebhooks";
import { z } from "zod";
import { localOnly } from "./local-only.ts";

const MOST_LISTED = 200;
const TOLERANCE_SECONDS = 300;

const webhookBody = z.looseObject({ event: z.string(), id: z.string().optional() });

export interface ReceivedWebhook {
  /** The `webhook-id` header, which a retry repeats. */
  id: string;
  to: string;
  receivedAt: Date;
  signatures: { standard: boolean; novatip: boolean };
  verified: boolean;
  body: z.infer<typeof webhookBody>;
}

export interface Inbox {
  url: string;
  arrivals: EventEmitter<{ webhook: [ReceivedWebhook] }>;
  /** The signing secret of each `/webhooks/:name`. */
  secrets: Map<string, string>;
  close: () => Promise<void>;
}

type Headers = Record<string, string>;

/** Receives webhooks as a user's server would: it shares no signing code with the product. */
export async function openInbox(): Promise<Inbox> {
  const arrivals: Inbox["arrivals"] = new EventEmitter();
  const secrets = new Map<string, string>();
  let webhooks: ReceivedWebhook[] = [];

  const app = Fastify({ forceCloseConnections: true });
  app.addHook("onRequest", localOnly);
  // Signatures cover the body as it was sent, so it must not be parsed first.
  app.addContentTypeParser("application/json", { parseAs: "string" }, (_request, text, done) => {
    done(null, text);
  });

  app.get("/", () => ({ webhooks }));
  app.post<{ Params: { to: string }; Body: string }>("/webhooks/:to", (request, reply) => {
    const { to } = request.params;
    const secret = secrets.get(to);
    if (secret === undefined) return reply.code(404).send("The inbox has no such receiver.");
    const body = parseBody(request.body);
    if (!body) return reply.code(400).send('The body must be JSON with an "event".');

    const headers = request.headers as Headers;
    const signatures = {
      standard: hasStandardSignature(secret, request.body, headers),
      novatip: hasNovatipSignature(secret, request.body, headers),
    };
    const verified = signatures.standard && signatures.novatip;
    const id = headers["webhook-id"] ?? "";
    const webhook = { id, to, receivedAt: new Date(), signatures, verified, body };
    webhooks = [webhook, ...webhooks].slice(0, MOST_LISTED);
    arrivals.emit("webhook", webhook);
    return verified ? reply.send("Verified.") : reply.code(401).send("A signature is wrong.");
  });

  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  return { url, arrivals, secrets, close: () => app.close() };
}

function parseBody(text: string): ReceivedWebhook["body"] | undefined {
  try {
    return webhookBody.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function hasStandardSignature(secret: string, body: string, headers: Headers): boolean {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

function hasNovatipSignature(secret: string, body: string, headers: Headers): boolean {
  const { "x-novatip-timestamp": timestamp = "", "x-novatip-signature": signature = "" } = headers;
  const digest = createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex");
  const [given, expected] = [Buffer.from(signature), Buffer.from(`sha256=${digest}`)];
  const fresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
  return fresh && given.length === expected.length && timingSafeEqual(given, expected);
}
