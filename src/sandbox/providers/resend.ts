import { createHash, randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { DAY, SECOND } from "../../platform/clock.ts";
import { MockProvider, type Answer } from "./mock-provider.ts";

const API_KEY = "re_sandbox";
const VERIFIED_DOMAIN = "ledgerbell.test";
const MAILBOX = /^[^\s<>@]+@[^\s<>@]+$|<[^\s<>@]+@[^\s<>@]+>$/;

const mailBody = z.object({
  from: z.string().regex(MAILBOX),
  to: z.string().regex(MAILBOX),
  subject: z.string().regex(/^.+$/),
  text: z.string(),
  html: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
});

export interface ReceivedMail extends z.infer<typeof mailBody> {
  id: string;
  receivedAt: Date;
  idempotencyKey: string | undefined;
}

export function resendError(status: number, name: string, message: string): Answer {
  return { status, body: { statusCode: status, name, message } };
}

/** Resend's `POST /emails`, for one recipient: its key, rate limit, idempotency and errors. */
export class MockResend extends MockProvider<ReceivedMail> {
  requestsPerSecond = 1000;
  #window = { endsAt: 0, used: 0 };
  readonly #keys = new LRUCache<string, { digest: string; id: string }>({ max: 100_000, ttl: DAY });

  constructor() {
    super();
    this.app.post("/emails", ({ headers, body }, reply) =>
      this.respond(reply, () => refuseCaller(headers) ?? this.#metered(headers, body)),
    );
  }

  /** The settings that send the product's mail here. */
  get settings(): Record<string, string> {
    const EMAIL_FROM = `Ledgerbell <bell@${VERIFIED_DOMAIN}>`;
    return { RESEND_API_KEY: API_KEY, RESEND_BASE_URL: this.url, EMAIL_FROM };
  }

  #metered(request: IncomingHttpHeaders, body: unknown): Answer {
    const now = performance.now();
    if (now >= this.#window.endsAt) this.#window = { endsAt: now + SECOND, used: 0 };
    const remaining = this.requestsPerSecond - ++this.#window.used;
    const headers = {
      "ratelimit-limit": String(this.requestsPerSecond),
      "ratelimit-remaining": String(Math.max(0, remaining)),
      "ratelimit-reset": "1",
    };
    if (remaining >= 0) {
      return { ...this.#send(body, request["idempotency-key"]?.toString()), headers };
    }
    const tooMany = resendError(429, "rate_limit_exceeded", "Too many requests.");
    return { ...tooMany, headers: { ...headers, "retry-after": "1" } };
  }

  #send(body: unknown, key: string | undefined): Answer {
    if (key !== undefined && (key === "" || key.length > 256)) {
      return resendError(400, "invalid_idempotency_key", "The key must have 1 to 256 characters.");
    }
    const { data: mail, error } = mailBody.safeParse(body);
    if (!mail) {
      const field = String(error.issues[0]?.path[0]);
      return field in Object(body)
        ? resendError(422, "validation_error", `Invalid \`${field}\` field.`)
        : resendError(422, "missing_required_field", `Missing \`${field}\` field.`);
    }

    const refused = refuseAddresses(mail);
    if (refused) return refused;

    const digest = createHash("sha256").update(JSON.stringify(body)).digest("hex");
    const first = key === undefined ? undefined : this.#keys.get(key);
    if (first && first.digest !== digest) {
      return resendError(409, "invalid_idempotent_request", "The key was used for another mail.");
    }
    if (first) return { status: 200, body: { id: first.id } };

    const id = randomUUID();
    if (key !== undefined) this.#keys.set(key, { digest, id });
    this.take({ id, receivedAt: new Date(), idempotencyKey: key, ...mail });
    return { status: 200, body: { id } };
  }
}

function refuseAddresses(mail: { from: string; to: string }): Answer | undefined {
  const addressIn = (field: "from" | "to") => /<(.*)>$/.exec(mail[field])?.[1] ?? mail[field];
  for (const field of ["from", "to"] as const) {
    if (/^\p{ASCII}*$/u.test(addressIn(field))) continue;
    const message = `Invalid \`${field}\` field. The email address contains non-ASCII characters.`;
    return resendError(422, "validation_error", message);
  }
  const domain = addressIn("from").split("@")[1];
  if (domain === VERIFIED_DOMAIN) return undefined;
  return resendError(403, "validation_error", `The ${domain} domain is not verified.`);
}

function refuseCaller({ authorization, ...headers }: IncomingHttpHeaders): Answer | undefined {
  if (!headers["user-agent"]) return resendError(403, "validation_error", "Missing User-Agent.");
  if (!authorization) return resendError(401, "missing_api_key", "Missing API key.");
  if (authorization === `Bearer ${API_KEY}`) return undefined;
  return resendError(401, "validation_error", "API key is invalid");
}
