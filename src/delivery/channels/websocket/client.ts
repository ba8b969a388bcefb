import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import type { Log } from "../../../platform/log.ts";
import {
  errorFrame,
  greetingFrame,
  parseFrame,
  Refusal,
  replayCompleteFrame,
  type ClientFrame,
} from "./frames.ts";
import { Line } from "./line.ts";
import type { Pass } from "./pass.ts";
import { subscribe, unsubscribe, type RequestContext } from "./requests.ts";
import { Subscriptions } from "./subscriptions.ts";

export interface ClientContext extends RequestContext {
  log: Log;
}

/** One connection. Its frames are handled one at a time, in the order they came. */
export class Client {
  readonly line: Line;
  readonly pass: Pass;
  readonly subscriptions: Subscriptions;
  /** Resolves when the socket has closed and no query runs for it any more. */
  readonly ended: Promise<void>;
  readonly #context: ClientContext;
  #handled = Promise.resolve();
  #waiting = 0;

  constructor(context: ClientContext, socket: WebSocket, pass: Pass) {
    const { settings, clock } = context;
    this.#context = context;
    this.pass = pass;
    this.line = new Line(socket, { settings, clock, expiresAt: pass.expiresAt });
    this.subscriptions = new Subscriptions(context, this.line);
    this.ended = new Promise((resolve) => socket.once("close", resolve))
      .then(() => this.#handled)
      .then(() => this.subscriptions.remove(this.subscriptions.topics));
    const unwatch = pass.watch?.(() => this.line.close("expired"));
    if (unwatch) socket.once("close", unwatch);
    socket.on("message", (data: Buffer) => this.#receive(data));
    this.line.send(greetingFrame(randomUUID(), clock()));
  }

  #receive(data: Buffer): void {
    if (!this.line.isOpen) return;
    const frame = parseFrame(data.toString());
    if (!(frame instanceof Refusal) && frame.type === "heartbeat") return;
    // Frames pile up behind a replay that the client does not read, however slowly they come.
    if (++this.#waiting > this.#context.settings.WS_MAX_FRAMES_PER_MINUTE) this.line.close("flood");
    this.#handled = this.#handled
      .then(() => this.#handle(frame))
      .catch((error: unknown) => this.#fail(error))
      .finally(() => (this.#waiting -= 1));
  }

  async #handle(frame: ClientFrame | Refusal): Promise<void> {
    if (!this.line.isOpen) return;
    if (frame instanceof Refusal) throw frame;
    if (frame.type === "unsubscribe") await unsubscribe(this.#context, this, frame);
    if (frame.type === "subscribe") {
      const count = await subscribe(this.#context, this, frame);
      if (count !== undefined) this.line.send(replayCompleteFrame(count, this.#context.clock()));
    }
  }

  #fail(error: unknown): void {
    if (error instanceof Refusal) {
      this.line.send(errorFrame(error));
    } else {
      this.#context.log.error({ err: error, route: "/ws" }, "failed");
      this.line.close("failure");
    }
  }
}
