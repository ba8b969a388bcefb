import { type Dispatcher, errors } from "undici";
import { z } from "zod";
import { type Clock, later, MINUTE, SECOND } from "../platform/clock.ts";
import { NodeError, OutOfRange, TooMuchAsked, Unavailable } from "./rpc-errors.ts";
import { unescape } from "node:querystring";

const LONGEST_REST = MINUTE;
const PROCESSING_LIMIT_EXCEEDED = -32001;

const envelopeSchema = z.union([
  z.object({ error: z.object({ code: z.int(), message: z.string() }) }),
  z.object({ result: z.looseObject({}) }),
]);

const networkSchema = z.object({ passphrase: z.string() });

interface Transport {
  dispatcher: Dispatcher;
  timeoutMs: number;
  clock: Clock;
}

/** One RPC URL, and what we have learned about the node behind it. */
export class RpcNode {
  readonly #url: RpcUrl;
  readonly #transport: Transport;
  #confirmedNetwork: string | undefined;
  #rest: { until: Date; reason: NodeError } | undefined;

  constructor(url: string, transport: Transport) {
    this.#url = new RpcUrl(url);
    this.#transport = transport;
  }

  async confirmNetwork(expected: string, signal?: AbortSignal): Promise<void> {
    if (this.#confirmedNetwork === expected) return;
    const { passphrase } = networkSchema.parse(await this.call("getNetwork", undefined, signal));
    if (passphrase !== expected) {
      throw new NodeError(
        `is on the network ${this.#url.quote(passphrase)}, not "${expected}": ` +
          "fix SOROBAN_RPC_URL or STELLAR_NETWORK",
      );
    }
    this.#confirmedNetwork = passphrase;
  }

  async call(method: string, params: object | undefined, signal?: AbortSignal): Promise<unknown> {
    signal?.throwIfAborted();
    if (this.#rest && this.#transport.clock() < this.#rest.until) throw this.#rest.reason;
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const envelope = envelopeSchema.parse(await this.#postInTime(body, signal));
    if ("error" in envelope) throw this.#refusal(envelope.error);
    return envelope.result;
  }

  quote(text: string): string {
    return this.#url.quote(text);
  }

  async #postInTime(body: string, signal?: AbortSignal): Promise<unknown> {
    const { timeoutMs } = this.#transport;
    const request = new AbortController();
    // undici notices an abort only once it has connected, so the deadline is raced as well.
    const aborted = new Promise<never>((_resolve, reject) => {
      request.signal.addEventListener("abort", () =>
        reject(new Unavailable(`did not answer within ${timeoutMs} ms`)),
      );
    });
    const abort = (): void => request.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener("abort", abort);
    try {
      return await Promise.race([aborted, this.#post(body, request.signal)]);
    } catch (error) {
      throw error instanceof NodeError ? error : this.#transportFailure(error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }

  async #post(body: string, signal: AbortSignal): Promise<unknown> {
    const { dispatcher, clock } = this.#transport;
    const reply = await dispatcher.request({ ...this.#url.target, method: "POST", body, signal });
    if (reply.statusCode === 200) return reply.body.json();

    await reply.body.dump();
    const reason = new Unavailable(`answered HTTP ${reply.statusCode}`);
    const wait = retryAfter(String(reply.headers["retry-after"]), clock());
    if (wait > 0) this.#rest = { until: later(clock(), Math.min(wait, LONGEST_REST)), reason };
    throw reason;
  }

  /** The messages of these errors name the host or quote the reply, so none is passed on. */
  #transportFailure(error: unknown): NodeError {
    if (error instanceof SyntaxError) return new NodeError("sent a reply that is not JSON");
    if (error instanceof errors.ResponseExceededMaxSizeError) {
      return new TooMuchAsked("sent a reply that is too large");
    }
    // What comes back up at this URL may be another node.
    this.#confirmedNetwork = undefined;
    const { code = "no error code" } = error as NodeJS.ErrnoException;
    return new Unavailable(`could not be reached (${code})`);
  }

  #refusal({ code, message }: { code: number; message: string }): NodeError {
    // The range error shares its code with database failures, so only its text identifies it.
    const range = /within the ledger range: (\d+) - (\d+)/.exec(message);
    if (range) return new OutOfRange(Number(range[1]), Number(range[2]));
    const reason = `answered ${code} ${this.#url.quote(message)}`;
    return code === PROCESSING_LIMIT_EXCEEDED ? new TooMuchAsked(reason) : new NodeError(reason);
  }
}

/** Milliseconds, from a number of seconds or an HTTP date. NaN if the header is neither. */
function retryAfter(header: string, now: Date): number {
  return /^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - now.getTime();
}

const LONGEST_QUOTE = 200;

/** Shorter parts, such as `v1`, are no keys, and hiding them would garble the text. */
const SHORTEST_SECRET = 4;

/** A node's URL. Providers put keys in its host, path, query or user info, so none may be shown. */
class RpcUrl {
  readonly #url: URL;
  readonly #credentials: string | undefined;
  readonly #secrets: RegExp;

  constructor(text: string) {
    // The URL constructor's own error would carry the text.
    if (!URL.canParse(text)) throw new Error("An RPC URL is not a valid URL.");
    this.#url = new URL(text);
    const { username, password, href } = this.#url;
    if (username || password) {
      this.#credentials = Buffer.from(unescape(`${username}:${password}`)).toString("base64");
    }
    const words = `${href} ${unescape(href)} ${this.#credentials ?? ""}`
      .split(/[^\p{L}\p{N}]+/u)
      .filter((word) => word.length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
    this.#secrets = new RegExp(["://", ...words].join("|"), "iu");
  }

  get target(): { origin: string; path: string; headers: Record<string, string> } {
    const { origin, pathname, search } = this.#url;
    const headers = {
      "content-type": "application/json",
      ...(this.#credentials && { authorization: `Basic ${this.#credentials}` }),
    };
    return { origin, path: pathname + search, headers };
  }

  /** The node's own words on one line, less any that echo a part of its URL. */
  quote(text: string): string {
    const words = text.split(/[\s\p{Cc}]+/u, LONGEST_QUOTE);
    const safe = words.map((word) => (this.#secrets.test(word) ? "[hidden]" : word));
    return JSON.stringify(safe.join(" ").slice(0, LONGEST_QUOTE));
  }
}
