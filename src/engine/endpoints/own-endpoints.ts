import assert from "node:assert";
import { createHash } from "node:crypto";
import type { FastifyRequest } from "fastify";
import type { Account } from "../../accounts/callers.ts";
import { assertPublic } from "../../delivery/channels/webhook/fields.ts";
import { formatOfUrl } from "../../delivery/channels/webhook/formats.ts";
import { generateSecret } from "../../delivery/channels/webhook/signature.ts";
import {
  changeEndpoint,
  createEndpoint,
  lockWebhooks,
  pauseEndpoint,
  replaceSecret,
  resumeEndpoint,
  webhooksOf,
  type Endpoint,
  type EndpointChanges,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { ping, pingId } from "../../delivery/endpoints/ping.ts";
import {
  findAttempt,
  type LoggedAttempt,
  type TracedAttempt,
} from "../../delivery/journal/attempts.ts";
import { later, SECOND } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Limit } from "../../platform/http/rate-limits.ts";
import { count } from "../../platform/words.ts";
import type { Engine } from "../engine.ts";
import type { EventCatalog } from "../event-catalog.ts";
import type { EndpointInput, Rotation } from "./shapes.ts";

export type EndpointParts = Pick<
  Engine,
  "db" | "clock" | "settings" | "vault" | "policies" | "sender" | "webhooks"
>;

interface WithSecret {
  endpoint: Endpoint;
  secret: string;
}

type RequestTo = FastifyRequest<{ Params: { id: string } }>;

const PER_MINUTE = { ping: 10, resend: 60, "resend-all": 10 };

/**
 * What a caller can do with their webhook endpoints, of the products in `catalogs`.
 *
 * An endpoint belongs to the product whose events it takes, or to the default one if it mixes them.
 * That product's preferences and limit apply to it, and that product's older API lists it.
 */
export class OwnEndpoints {
  readonly parts: EndpointParts;
  readonly catalogs: EventCatalog[];
  readonly #accountOf: (request: FastifyRequest) => Account;

  constructor(
    parts: EndpointParts,
    catalogs: EventCatalog[],
    accountOf: (request: FastifyRequest) => Account,
  ) {
    this.parts = parts;
    this.catalogs = catalogs;
    this.#accountOf = accountOf;
  }

  /** Newest first. */
  list(request: FastifyRequest, page?: Parameters<typeof webhooksOf>[2]): Promise<Endpoint[]> {
    return webhooksOf(this.parts.db, this.#recipients(request), page);
  }

  /** Someone else's endpoint is answered exactly as a missing one. */
  async find(request: FastifyRequest, publicId: string): Promise<Endpoint> {
    return found((await this.list(request, { publicId }))[0]);
  }

  async findAttempt(
    request: FastifyRequest,
    { id, deliveryId }: { id: string; deliveryId: string },
  ): Promise<{ endpoint: Endpoint; attempt: TracedAttempt }> {
    const endpoint = await this.find(request, id);
    const attempt =
      /^\d{1,15}$/.test(deliveryId) &&
      (await findAttempt(this.parts.db, endpoint.id, Number(deliveryId)));
    if (attempt) return { endpoint, attempt };
    throw new ApiError(404, "DELIVERY_NOT_FOUND", "This webhook has no delivery with this id.");
  }

  add(
    request: FastifyRequest,
    input: EndpointInput & { url: string; events: string[]; secret?: string },
  ): Promise<WithSecret> {
    const { clock, vault } = this.parts;
    const { secret = generateSecret(), events: eventTypes, url } = input;
    return this.#once(request, async (tx, all, secretRequest) => {
      const endpoint = await createEndpoint(
        tx,
        {
          ...this.#columns(input),
          ...this.#home(request, eventTypes, all),
          channel: "webhook",
          address: vault.seal(url),
          secret: vault.seal(secret),
          secretRequest,
          eventTypes,
        },
        { most: Infinity, now: clock() },
      );
      return { endpoint: found(endpoint), secret };
    });
  }

  /** Makes all of the changes, or none. */
  change(request: RequestTo, input: EndpointInput & { enabled?: boolean }): Promise<Endpoint> {
    const { db, clock } = this.parts;
    const { events, enabled } = input;
    return db.transaction().execute(async (tx) => {
      const all = await lockWebhooks(tx, this.#recipients(request));
      const old = found(all.find(({ publicId }) => publicId === request.params.id));
      const changes = {
        ...this.#columns(input, old),
        ...(events && this.#home(request, events, all, old)),
      };
      if (enabled !== undefined)
        await (enabled ? resumeEndpoint : pauseEndpoint)(tx, old.id, clock());
      return found(await changeEndpoint(tx, old.id, changes, clock()));
    });
  }

  rotate(request: RequestTo, rotation: Rotation): Promise<WithSecret> {
    const { secret = generateSecret(), overlapSeconds } = rotation ?? {};
    return this.#once(request, async (tx, all, secretRequest) => {
      const now = this.parts.clock();
      const overlapUntil = overlapSeconds ? later(now, overlapSeconds * SECOND) : null;
      const { id } = found(all.find(({ publicId }) => publicId === request.params.id));
      const change = { overlapUntil, secretRequest };
      const endpoint = await replaceSecret(tx, id, this.parts.vault.seal(secret), now, change);
      return { endpoint: found(endpoint), secret };
    });
  }

  /** Sends the test event of the first product whose events the endpoint takes. */
  async ping(request: RequestTo): Promise<LoggedAttempt> {
    const endpoint = await this.find(request, request.params.id);
    const [catalog] = this.catalogsOf(endpoint.eventTypes);
    assert(catalog);
    const who = this.recipientOf(request, catalog);
    const test = { id: pingId(), endpointId: endpoint.publicId, now: this.parts.clock(), ...who };
    return ping(this.parts, { ...endpoint, ...who }, { id: test.id, ...catalog.testEvent(test) });
  }

  /** The budget, for each account, of a route that makes us send. */
  limit(action: keyof typeof PER_MINUTE): Limit {
    return {
      bucket: `webhook-${action}`,
      perMinute: PER_MINUTE[action],
      code: "TOO_MANY_REQUESTS",
      per: (request) => this.#accountOf(request).accountId,
    };
  }

  /** The catalogs that have any of `types`. All of them if none has, as when a product was turned off. */
  catalogsOf(types: readonly string[]): EventCatalog[] {
    const chosen = this.catalogs.filter((each) => each.types.some((type) => types.includes(type)));
    return chosen.length > 0 ? chosen : this.catalogs;
  }

  /** The types of an endpoint that names none. */
  get defaultTypes(): string[] {
    const preferred = this.catalogs.filter(({ isDefault }) => isDefault);
    return (preferred.length > 0 ? preferred : this.catalogs).flatMap(({ types }) => types);
  }

  /** Whether an event of this type can be put into words, which Discord and Slack need. */
  hasWording(type: string): boolean {
    return this.catalogsOf([type]).some(
      ({ product }) => this.parts.policies[product]?.templates[type],
    );
  }

  recipientOf(request: FastifyRequest, { product, addressedTo }: EventCatalog): Recipient {
    return { product, recipient: this.#accountOf(request)[addressedTo] };
  }

  #recipients(request: FastifyRequest): Recipient[] {
    return this.catalogs.map((catalog) => this.recipientOf(request, catalog));
  }

  /** The columns that say whose an endpoint with these types is. Throws if there is no room for it. */
  #home(
    request: FastifyRequest,
    types: string[],
    all: Endpoint[],
    old?: Endpoint,
  ): Recipient & EndpointChanges {
    const taken = this.catalogsOf(types);
    const home =
      taken.length === 1
        ? taken[0]
        : (this.catalogs.find(({ isDefault }) => isDefault) ?? taken[0]);
    assert(home);
    const isArriving = home.product !== old?.product;
    const most = this.parts.settings[home.limitedBy] || Infinity;
    if (isArriving && all.filter(({ product }) => product === home.product).length >= most) {
      const message = `You may have ${count(most, "webhook")}. Delete one first.`;
      throw new ApiError(409, "WEBHOOK_LIMIT_REACHED", message);
    }
    const needsWallet = taken.some(({ addressedTo }) => addressedTo !== home.addressedTo);
    return {
      ...this.recipientOf(request, home),
      wallet: needsWallet ? this.#accountOf(request).wallet : null,
      noticesVia: home.noticesVia ?? null,
      fallback: isArriving ? false : undefined,
    };
  }

  /** Checks the input, together with what it leaves of `old`. An undefined column stays as it is. */
  #columns(input: EndpointInput, old?: Endpoint): EndpointChanges {
    const { settings, vault } = this.parts;
    const { url, events, headers, ordered, batchSize } = input;
    const oldUrl = old && vault.open(old.address);
    const newUrl = url === oldUrl ? undefined : url;
    if (newUrl !== undefined) assertPublic(newUrl, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
    if (newUrl && old?.headers && !headers && !hasOrigin(oldUrl, new URL(newUrl).origin)) {
      const message =
        "Its headers were meant for another host. Give headers again, or {} for none.";
      throw new ApiError(400, "WEBHOOK_HEADERS_REQUIRED", message);
    }

    const format = formatAfter({ url: oldUrl, format: old?.format ?? null }, newUrl, input.format);
    if (format !== null) {
      const unchecked = events ?? (format === old?.format ? [] : old?.eventTypes);
      const wordless = unchecked?.find((type) => !this.hasWording(type));
      if (wordless) throw unfitFor(format, `${wordless}. Choose its events, or another URL`);
      if (batchSize === undefined ? old?.batchSize : batchSize) throw unfitFor(format, "batches");
    }
    return {
      address: newUrl === undefined ? undefined : vault.seal(newUrl),
      eventTypes: events,
      format,
      headers:
        headers && (Object.keys(headers).length > 0 ? vault.seal(JSON.stringify(headers)) : null),
      ordered,
      batchSize,
    };
  }

  /** Makes a secret, unless this very request has made one that is still in use. */
  #once(
    request: FastifyRequest,
    make: (tx: Db, all: Endpoint[], secretRequest: string | null) => Promise<WithSecret>,
  ): Promise<WithSecret> {
    const digest = digestOf(request);
    return this.parts.db.transaction().execute(async (tx) => {
      const all = await lockWebhooks(tx, this.#recipients(request));
      const endpoint = all.find(({ secretRequest }) => digest && secretRequest === digest);
      const secret = endpoint?.secret && this.parts.vault.open(endpoint.secret);
      return secret ? { endpoint, secret } : make(tx, all, digest);
    });
  }
}

/** A format that was asked for stays. One that was recognised from the URL follows the URL. */
function formatAfter(
  old: { url: string | undefined; format: Endpoint["format"] },
  url: string | undefined,
  asked: EndpointInput["format"],
): Endpoint["format"] {
  if (asked !== undefined) return asked === "json" ? null : asked;
  const wasAsked = old.url !== undefined && formatOfUrl(old.url) !== old.format;
  return url === undefined || wasAsked ? old.format : formatOfUrl(url);
}

function hasOrigin(url: string | undefined, origin: string): boolean {
  return url !== undefined && new URL(url).origin === origin;
}

function unfitFor(format: string, what: string): ApiError {
  return new ApiError(400, "BAD_REQUEST", `A webhook in the ${format} format cannot take ${what}.`);
}

function digestOf({ headers, params, body }: FastifyRequest): string | null {
  const key = headers["idempotency-key"];
  if (key === undefined) return null;
  return createHash("sha256")
    .update(JSON.stringify([key, params, body ?? {}]))
    .digest("hex");
}

function found(endpoint: Endpoint | undefined): Endpoint {
  if (!endpoint) throw new ApiError(404, "WEBHOOK_NOT_FOUND", "You have no webhook with this id.");
  return endpoint;
}
