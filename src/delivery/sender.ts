import { LRUCache } from "lru-cache";
import type { Registry } from "prom-client";
import type { Clock } from "../platform/clock.ts";
import type { Log } from "../platform/log.ts";
import type { Sealed, Vault } from "../platform/secrets/vault.ts";
import type { Channel, Content, Message, Outcome } from "./channel.ts";
import { attemptMetrics, type ObserveAttempt } from "./metrics.ts";
import type { EndpointTable } from "./schema.ts";

/** What it takes of an endpoint to send to it, still encrypted. */
export type Destination = Pick<
  EndpointTable,
  | "product"
  | "recipient"
  | "address"
  | "secret"
  | "previousSecret"
  | "previousSecretUntil"
  | "format"
  | "headers"
>;

export interface Attempt extends Outcome {
  attemptedAt: Date;
  durationMs: number;
}

/** Makes one attempt on any channel: decrypts, sends, and measures. */
export class Sender {
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #observe: ObserveAttempt | undefined;
  readonly #opened: LRUCache<Sealed, { text: string | undefined }>;

  constructor(parts: { vault: Vault; clock: Clock; log: Log; metrics?: Registry }) {
    this.#clock = parts.clock;
    this.#log = parts.log;
    this.#observe = parts.metrics && attemptMetrics(parts.metrics);
    // Keyed by ciphertext, so a changed address or secret can never be served from here.
    this.#opened = new LRUCache({
      max: 25_000,
      memoMethod: (sealed) => ({ text: parts.vault.open(sealed) }),
    });
  }

  /** Never rejects. */
  async attempt(
    channel: Channel,
    destination: Destination,
    content: Content,
    attemptedAt: Date = this.#clock(),
  ): Promise<Attempt> {
    const started = performance.now();
    const message = this.#open(destination, content, attemptedAt);
    let outcome: Outcome;
    try {
      outcome = message ? await channel.send(message, attemptedAt) : unreadable(channel);
    } catch (error) {
      this.#log.error({ err: error, channel: channel.name }, "a send failed unexpectedly");
      outcome = { verdict: { kind: "retry" }, statusCode: null, response: "An internal error." };
    }
    const { verdict, statusCode, response } = outcome;
    const durationMs = Math.round(performance.now() - started);
    this.#observe?.(channel.name, verdict, durationMs);
    return { verdict, statusCode, response, attemptedAt, durationMs };
  }

  #open(
    sealed: Destination,
    { eventId, eventType, payload }: Content,
    now: Date,
  ): Message | undefined {
    const address = this.#opened.memo(sealed.address).text;
    const secret = sealed.secret === null ? undefined : this.#opened.memo(sealed.secret).text;
    if (address === undefined || (sealed.secret !== null && secret === undefined)) return undefined;
    const { product, recipient, format } = sealed;
    const message: Message = {
      product,
      eventId,
      eventType,
      payload,
      recipient,
      address,
      secret,
      format,
    };
    if (sealed.headers) {
      const headers = this.#opened.memo(sealed.headers).text;
      if (headers === undefined) return undefined;
      message.headers = JSON.parse(headers) as Record<string, string>;
    }
    const { previousSecret, previousSecretUntil } = sealed;
    if (previousSecret && previousSecretUntil && previousSecretUntil > now) {
      message.previousSecret = this.#opened.memo(previousSecret).text;
    }
    return message;
  }
}

function unreadable(channel: Channel): Outcome {
  return {
    verdict: { kind: "failed", reason: "unreadable" },
    statusCode: null,
    response: `${channel.name.toUpperCase()}_SECRET_DECRYPT_FAILED`,
  };
}
