import { connect, type LookupFunction, type Socket } from "node:net";
import { buildConnector, Client, type Dispatcher } from "undici";
import { AnswerReader, type Exchange } from "./answer-reader.ts";

export type Request = Dispatcher.DispatchOptions;

/** Node drops an address after 250 ms by default, which is too soon for a distant server. */
const NEXT_ADDRESS_AFTER_MS = 1_500;
const MAX_IDLE_MS = 30_000;
/** Cookies and security policies can pass Node's 16 KiB, and the status counts all the same. */
const MAX_HEADER_BYTES = 128 * 1024;
const CONTINUE = Buffer.from("HTTP/1.1 100");

// Shared, because it holds the TLS sessions that later connections resume.
const startTls = buildConnector({ timeout: 0 });

/** Plain sockets read into this, and copy out. Node would allocate as much for every read. */
const inbox = Buffer.allocUnsafe(64 * 1024);

/** One socket to an origin, for one request at a time. It connects when first used. */
export class Connection {
  readonly origin: string;
  readonly #client: Client;
  #socket: Socket | undefined;
  #keptAlive = false;

  constructor(origin: string, lookup: LookupFunction, onDisconnect: () => void) {
    this.origin = origin;
    this.#client = new Client(origin, {
      connect: (options, callback) => this.#dial(options, lookup, callback),
      maxHeaderSize: MAX_HEADER_BYTES,
      keepAliveMaxTimeout: MAX_IDLE_MS,
      // The caller has one deadline for the whole request.
      headersTimeout: 0,
      bodyTimeout: 0,
    }).on("disconnect", onDisconnect);
  }

  /** Whether the present socket has served a request to its end. */
  get keptAlive(): boolean {
    return this.#keptAlive;
  }

  send(request: Request, maxResponseBytes: number, done: (exchange: Exchange) => void): void {
    const reader = new AnswerReader(maxResponseBytes, (exchange) => {
      if (exchange.error) {
        // `done` may go on with another socket, which undici cannot read while it parses this one.
        queueMicrotask(() => done(exchange));
      } else {
        this.#keptAlive = true;
        done(exchange);
      }
    });
    this.#client.dispatch(request, reader);
  }

  /** Ends the request under way, if there is one, with an error. */
  async destroy(): Promise<void> {
    const destroyed = this.#client.destroy();
    // undici does not know of a socket until it has connected.
    this.#socket?.destroy();
    await destroyed;
  }

  #dial(
    options: buildConnector.Options,
    lookup: LookupFunction,
    callback: buildConnector.Callback,
  ): void {
    const secure = options.protocol === "https:";
    const socket: Socket = connect({
      host: options.hostname,
      port: Number(options.port || (secure ? 443 : 80)),
      lookup,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
      noDelay: true,
      onread: secure
        ? undefined
        : { buffer: inbox, callback: (size) => socket.push(Buffer.from(inbox.subarray(0, size))) },
    });
    const fail = (error: Error): void => callback(error, null);
    socket.once("error", fail).once("connect", () => {
      socket.off("error", fail);
      if (!secure) callback(null, skippingContinue(socket));
      else {
        startTls({ ...options, httpSocket: socket }, (error, tls) =>
          error ? fail(error) : callback(null, skippingContinue(tls)),
        );
      }
    });
    this.#socket = socket;
    this.#keptAlive = false;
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
