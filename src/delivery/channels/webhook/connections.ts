import { readFileSync } from "node:fs";
import { Socket, type LookupFunction } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import pLimit from "p-limit";
import { Agent, Client, errors, Pool, type buildConnector, type Dispatcher } from "undici";
import { SECOND } from "../../../platform/clock.ts";
import { createProxyAgent } from "./proxy.ts";

export interface ConnectionOptions {
  lookup: LookupFunction;
  timeoutMs: number;
  /** Once so many are open, each new one closes the oldest that is idle. */
  maxSockets: number;
  proxyUrl?: string;
}

/** undici's connector. Unless it goes through a proxy, it returns the socket that it is dialling. */
type Dial = (...args: Parameters<buildConnector.connector>) => unknown;

/** Node drops an address after 250 ms by default, which is too soon for a distant server. */
const NEXT_ADDRESS_AFTER_MS = 1_500;
/** Several ledgers long. With undici's 4 s, each ledger's webhooks would need new handshakes. */
const MAX_IDLE_MS = 30_000;
/** Cookies and security policies can pass Node's 16 KiB, and the status counts all the same. */
const MAX_HEADER_BYTES = 128 * 1024;
/** A handshake takes milliseconds of CPU, so a thousand in one turn would stall the API. */
const CONNECTS_PER_TURN = 3;
const CONTINUE = Buffer.from("HTTP/1.1 100");

/** The undici agents that webhooks go through, and the bound on their sockets. */
export class Connections {
  /** Reuses an idle socket where there is one. */
  readonly pooled: Dispatcher;
  /** Opens a socket for each request. */
  readonly fresh: Dispatcher;
  readonly #maxSockets: number;
  /** Oldest first. A client that still waits for its tunnel has no socket yet. */
  readonly #sockets = new Map<Client, Socket | undefined>();
  readonly #errorsAfterUse = new WeakSet<Error>();
  readonly #connects = pLimit(CONNECTS_PER_TURN);
  #isDestroyed = false;

  constructor({ lookup, timeoutMs, maxSockets, proxyUrl }: ConnectionOptions) {
    this.#maxSockets = maxSockets;
    const connect = {
      lookup,
      // It only closes the socket of a post that has passed its deadline. undici's timers are coarse.
      timeout: timeoutMs + SECOND,
      // Node would build one for each socket.
      secureContext: createSecureContext(),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    };
    const createAgent = (pipelining: 0 | 1): Dispatcher => {
      const options = {
        pipelining,
        maxHeaderSize: MAX_HEADER_BYTES,
        keepAliveTimeout: MAX_IDLE_MS,
        keepAliveMaxTimeout: MAX_IDLE_MS,
        // The caller has one deadline for the whole request.
        headersTimeout: 0,
        bodyTimeout: 0,
        factory: (origin: string | URL, pool: Pool.Options) =>
          new Pool(origin, { ...pool, factory: (url, client) => this.#createClient(url, client) }),
      };
      return proxyUrl === undefined
        ? new Agent({ ...options, connect })
        : createProxyAgent(proxyUrl, options, { lookup, timeoutMs });
    };
    this.pooled = createAgent(1);
    this.fresh = createAgent(0);
  }

  /** Whether the socket that `error` ended had carried a response before. */
  wasReused(error: Error): boolean {
    return this.#errorsAfterUse.has(error);
  }

  async destroy(): Promise<void> {
    this.#isDestroyed = true;
    const destroyed = [this.pooled.destroy(), this.fresh.destroy()];
    // An agent does not know of a socket until it has connected.
    for (const socket of this.#sockets.values()) socket?.destroy(new errors.ClientDestroyedError());
    await Promise.all(destroyed);
  }

  /** One of undici's clients holds one socket at a time. */
  #createClient(origin: URL, options: Client.Options): Client {
    const client: Client = new Client(origin, {
      ...options,
      connect: (target, callback) =>
        void this.#connect(client, options.connect as Dial, target).then(
          (socket) => callback(null, this.#watch(client, skippingContinue(socket))),
          (error: unknown) => {
            this.#sockets.delete(client);
            callback(error as Error, null);
          },
        ),
    });
    return client;
  }

  async #connect(client: Client, dial: Dial, target: buildConnector.Options): Promise<Socket> {
    await this.#connects(nextTurn);
    if (this.#isDestroyed) throw new errors.ClientDestroyedError();
    this.#makeRoom();
    return new Promise((resolve, reject) => {
      const dialled = dial(target, (error, socket) => (error ? reject(error) : resolve(socket)));
      this.#sockets.set(client, dialled instanceof Socket ? dialled : undefined);
    });
  }

  #watch(client: Client, socket: Socket): Socket {
    this.#sockets.set(client, socket);
    return socket
      .on("error", (error) => socket.bytesRead > 0 && this.#errorsAfterUse.add(error))
      .once("close", () => this.#sockets.delete(client));
  }

  #makeRoom(): void {
    for (const [client, socket] of this.#sockets) {
      if (this.#sockets.size < this.#maxSockets) return;
      if (!socket || client.stats.size > 0) continue;
      this.#sockets.delete(client);
      socket.destroy();
    }
  }
}

/** How many files this process may open. Only Linux tells, and only there is it often low. */
export function openFileLimit(): number {
  try {
    const limits = readFileSync("/proc/self/limits", "utf8");
    return Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}

/**
 * A server may send `100 Continue` unasked before its response. undici drops the connection for
 * that one interim status and skips the others, so it is shown a 102 instead.
 */
function skippingContinue(socket: Socket): Socket {
  const read = socket.read.bind(socket);
  socket.read = (size) => {
    const chunk = read(size) as Buffer | null;
    if (chunk?.subarray(0, CONTINUE.length).equals(CONTINUE)) chunk.write("2", CONTINUE.length - 1);
    return chunk;
  };
  return socket;
}
