import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { storableText } from "../../platform/http/fields.ts";
import type { Limit } from "../../platform/http/rate-limits.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { assertPublic } from "../channels/webhook/fields.ts";
import { findAttempt, type TracedAttempt } from "../journal/attempts.ts";
import {
  createEndpoint,
  findEndpoint,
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

  async add(
    { db, clock, settings, vault }: WebhookParts,
    request: FastifyRequest,
    {
      url,
      secret,
      ...rest
    }: { url: string; secret: string } & Pick<NewEndpoint, "eventTypes" | "format" | "noticesVia">,
  ): Promise<Endpoint> {
    assertPublic(url, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
    const most = settings.MAX_WEBHOOKS_PER_CREATOR || Infinity;
    const destination = { address: vault.seal(url), secret: vault.seal(secret) };
    const endpoint = await createEndpoint(
      db,
      { ...this.ownerOf(request), ...destination, ...rest },
      { most, now: clock() },
    );
    if (endpoint) return endpoint;
    const message = `You may have ${most} webhooks (MAX_WEBHOOKS_PER_CREATOR). Delete one first.`;
    throw new ApiError(409, "WEBHOOK_LIMIT_REACHED", message);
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

export function found(endpoint: Endpoint | undefined): Endpoint {
  if (!endpoint) throw new ApiError(404, "WEBHOOK_NOT_FOUND", "You have no webhook with this id.");
  return endpoint;
}

export async function attemptAt(db: Db, webhook: Endpoint, id: string): Promise<TracedAttempt> {
  const attempt = /^\d{1,15}$/.test(id) && (await findAttempt(db, webhook.id, Number(id)));
  if (attempt) return attempt;
  throw new ApiError(404, "DELIVERY_NOT_FOUND", "This webhook has no delivery with this id.");
}
