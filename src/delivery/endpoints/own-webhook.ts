import { createHash } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { later, SECOND, type Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { storableText } from "../../platform/http/fields.ts";
import type { Limit } from "../../platform/http/rate-limits.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { assertPublic } from "../channels/webhook/fields.ts";
import { generateSecret } from "../channels/webhook/signature.ts";
import { findAttempt, type TracedAttempt } from "../journal/attempts.ts";
import {
  changeEndpoint,
  createEndpoint,
  findEndpoint,
  lockRecipient,
  pauseEndpoint,
  replaceSecret,
  resumeEndpoint,
  type Endpoint,
  type NewEndpoint,
  type Owner,
} from "./endpoints.ts";

export interface WebhookParts {
  db: Db;
  clock: Clock;
  settings: Settings;
  vault: Vault;
}

export const webhookParams = z.object({ id: storableText });

export const attemptParams = webhookParams.extend({ deliveryId: storableText });

/** The headers of a request that makes a secret. */
export const repeatableHeaders = z.looseObject({
  "idempotency-key": storableText
    .min(1)
    .max(255)
    .optional()
    .describe("A request with the same key and body changes nothing, and shows the same secret."),
});

export interface WithSecret {
  endpoint: Endpoint;
  secret: string;
}

interface NewWebhook extends Pick<NewEndpoint, "eventTypes" | "format" | "noticesVia"> {
  url: string;
  secret?: string;
}

interface WebhookChanges extends Partial<Pick<Endpoint, "eventTypes" | "format">> {
  url?: string;
  enabled?: boolean;
}

/** One product's webhooks, as a request that has been authenticated reaches them. */
export class OwnWebhooks {
  readonly ownerOf: (request: FastifyRequest) => Owner;

  constructor(product: string, recipientOf: (request: FastifyRequest) => string) {
    this.ownerOf = (request) => ({ product, recipient: recipientOf(request), channel: "webhook" });
  }

  /** Someone else's webhook is answered exactly as a missing one. */
  async find(db: Db, request: FastifyRequest, id: string): Promise<Endpoint> {
    return found(await findEndpoint(db, this.ownerOf(request), id));
  }

  add(
    parts: WebhookParts,
    request: FastifyRequest,
    { url, secret = generateSecret(), ...rest }: NewWebhook,
  ): Promise<WithSecret> {
    const { clock, settings, vault } = parts;
    assertPublic(url, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
    const most = settings.MAX_WEBHOOKS_PER_CREATOR || Infinity;
    return this.#once(parts, request, async (tx, secretRequest) => {
      const destination = { address: vault.seal(url), secret: vault.seal(secret), secretRequest };
      const endpoint = await createEndpoint(
        tx,
        { ...this.ownerOf(request), ...destination, ...rest },
        { most, now: clock() },
      );
      if (endpoint) return { endpoint, secret };
      const message = `You may have ${most} webhooks (MAX_WEBHOOKS_PER_CREATOR). Delete one first.`;
      throw new ApiError(409, "WEBHOOK_LIMIT_REACHED", message);
    });
  }

  rotate(
    parts: WebhookParts,
    request: FastifyRequest,
    id: string,
    { secret = generateSecret(), overlapSeconds }: { secret?: string; overlapSeconds?: number },
  ): Promise<WithSecret> {
    return this.#once(parts, request, async (tx, secretRequest) => {
      const now = parts.clock();
      const overlapUntil = overlapSeconds ? later(now, overlapSeconds * SECOND) : null;
      const webhook = await this.find(tx, request, id);
      const change = { overlapUntil, secretRequest };
      const endpoint = await replaceSecret(tx, webhook.id, parts.vault.seal(secret), now, change);
      return { endpoint: found(endpoint), secret };
    });
  }

  /** Makes a secret, unless this very request has made one that is still in use. */
  #once(
    { db, vault }: WebhookParts,
    request: FastifyRequest,
    make: (tx: Db, secretRequest: string | null) => Promise<WithSecret>,
  ): Promise<WithSecret> {
    const digest = digestOf(request);
    return db.transaction().execute(async (tx) => {
      const endpoints = await lockRecipient(tx, this.ownerOf(request));
      const endpoint = endpoints.find(({ secretRequest }) => digest && secretRequest === digest);
      const secret = endpoint?.secret && vault.open(endpoint.secret);
      return secret ? { endpoint, secret } : make(tx, digest);
    });
  }

  /** The budget, for each owner, of a route that makes us send. */
  limit(action: keyof typeof PER_MINUTE): Limit {
    return {
      bucket: `webhook-${action}`,
      perMinute: PER_MINUTE[action],
      code: "TOO_MANY_REQUESTS",
      per: (request) => this.ownerOf(request).recipient,
    };
  }
}

const PER_MINUTE = { ping: 10, resend: 60, "resend-all": 10 };

function digestOf({ headers, params, body }: FastifyRequest): string | null {
  const key = headers["idempotency-key"];
  if (key === undefined) return null;
  return createHash("sha256")
    .update(JSON.stringify([key, params, body ?? {}]))
    .digest("hex");
}

/** Makes all of the changes, or none. */
export async function changeWebhook(
  { db, clock, settings, vault }: WebhookParts,
  { id, address }: Endpoint,
  { url, enabled, ...rest }: WebhookChanges,
): Promise<Endpoint> {
  const isMoving = url !== undefined && url !== vault.open(address);
  if (isMoving) assertPublic(url, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
  const changes = { ...rest, address: isMoving ? vault.seal(url) : undefined };
  return db.transaction().execute(async (tx) => {
    if (enabled !== undefined) await (enabled ? resumeEndpoint : pauseEndpoint)(tx, id, clock());
    return found(await changeEndpoint(tx, id, changes, clock()));
  });
}

function found(endpoint: Endpoint | undefined): Endpoint {
  if (!endpoint) throw new ApiError(404, "WEBHOOK_NOT_FOUND", "You have no webhook with this id.");
  return endpoint;
}

export async function attemptAt(db: Db, webhook: Endpoint, id: string): Promise<TracedAttempt> {
  const attempt = /^\d{1,15}$/.test(id) && (await findAttempt(db, webhook.id, Number(id)));
  if (attempt) return attempt;
  throw new ApiError(404, "DELIVERY_NOT_FOUND", "This webhook has no delivery with this id.");
}
