import { WebSocket } from "ws";
import { MINUTE, type Clock } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";

/** Each close code, with its reason. */
const CLOSE_CODES = {
  shutdown: [1000, "The server is stopping."],
  flood: [1008, "Too many frames."],
  failure: [1011, "An unexpected error occurred. Reconnect with `after`."],
  backlog: [1013, "Too much is unread. Reconnect with `after`."],
  expired: [4401, "The session is over."],
} as const;

const AS_TEXT = { binary: false };

interface ConnectionOptions {
  settings: Settings;
  clock: Clock;
  expiresAt: Date | undefined;
}

/** A socket, and the rules by which it stays open. */
export class Connection {
  readonly #socket: WebSocket;
  readonly #options: ConnectionOptions;
  #heardAt: number;
  #pingedAt: number;
  #minute = { endsAt: 0, frames: 0 };

  constructor(socket: WebSocket, options: ConnectionOptions) {
    this.#socket = socket;
    this.#options = options;
    this.#heardAt = this.#pingedAt = options.clock().getTime();
    socket.on("pong", () => (this.#heardAt = options.clock().getTime()));
    socket.on("ping", () => this.#count());
    socket.on("message", () => this.#count());
    // `ws` has already closed with the right code. With no listener, the process would end.
    socket.on("error", () => undefined);
  }

  get isOpen(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  send(frame: Buffer): void {
    if (this.#socket.bufferedAmount > this.#options.settings.WS_MAX_BUFFERED_BYTES) {
      this.close("backlog");
    }
    if (this.#maySend()) this.#socket.send(frame, AS_TEXT);
  }

  /** Resolves once the frame has left the process, or the socket has closed. */
  sendAndWait(frame: Buffer): Promise<void> {
    return new Promise((resolve) => {
      if (this.#maySend()) this.#socket.send(frame, AS_TEXT, () => resolve());
      else resolve();
    });
  }

  /** Pings when it is time. Silence counts only once a ping has gone unanswered. */
  heartbeat(now: number): void {
    if (!this.#maySend()) return;
    const interval = this.#options.settings.WS_HEARTBEAT_INTERVAL_MS;
    if (this.#pingedAt > this.#heardAt && now - this.#heardAt >= 2 * interval) {
      this.#socket.terminate();
    } else if (now - this.#pingedAt >= interval) {
      this.#pingedAt = now;
      this.#socket.ping();
    }
  }

  close(cause: keyof typeof CLOSE_CODES): void {
    const [code, reason] = CLOSE_CODES[cause];
    if (this.isOpen) this.#socket.close(code, reason);
  }

  #maySend(): boolean {
    const { expiresAt, clock } = this.#options;
    if (expiresAt && expiresAt <= clock()) this.close("expired");
    return this.isOpen;
  }

  #count(): void {
    const { clock, settings } = this.#options;
    const now = clock().getTime();
    this.#heardAt = now;
    if (now >= this.#minute.endsAt) this.#minute = { endsAt: now + MINUTE, frames: 0 };
    if (++this.#minute.frames > settings.WS_MAX_FRAMES_PER_MINUTE) this.close("flood");
  }
}
