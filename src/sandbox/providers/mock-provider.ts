import { EventEmitter } from "node:events";
import Fastify, { type FastifyReply } from "fastify";
import { localOnly } from "../local-only.ts";

const MOST_KEPT = 10_000;

export interface Answer {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

export type Fault =
  /** Answers this, and takes nothing. */
  | Answer
  /** Takes nothing, and answers only at `recover`. */
  | "hang"
  /** Takes the message, then drops the connection without an answer. */
  | "lose-answer";

/** What the stand-ins for Resend and Twilio share: a loopback server, its messages, and faults. */
export abstract class MockProvider<Received> {
  url = "";
  /** Oldest first. */
  readonly received: Received[] = [];
  readonly arrivals = new EventEmitter<{ message: [Received] }>();
  /** Refused ones too. */
  requests = 0;
  protected readonly app = Fastify({ forceCloseConnections: true }).addHook("onRequest", localOnly);
  #fault: { fault: Fault; times: number } | undefined;
  #hanging: (() => void)[] = [];

  async listen(): Promise<this> {
    this.url = await this.app.listen({ host: "127.0.0.1", port: 0 });
    return this;
  }

  /** Applies to the next `times` requests, or to all until `recover`. */
  fail(fault: Fault, times = Infinity): void {
    this.#fault = { fault, times };
  }

  /** Ends the fault, and serves the requests that hang. */
  recover(): void {
    this.#fault = undefined;
    for (const resume of this.#hanging.splice(0)) resume();
  }

  async close(): Promise<void> {
    await this.app.close();
  }

  protected async respond(reply: FastifyReply, serve: () => Answer): Promise<void> {
    this.requests += 1;
    const fault = this.#fault && this.#fault.times-- > 0 ? this.#fault.fault : undefined;
    if (fault === "hang") await new Promise<void>((resume) => this.#hanging.push(resume));
    if (reply.raw.destroyed) return void reply.hijack();

    const { status, body, headers = {} } = typeof fault === "object" ? fault : serve();
    if (fault === "lose-answer") reply.hijack().raw.destroy();
    else await reply.code(status).headers(headers).send(body);
  }

  protected take(message: Received): void {
    if (this.received.push(message) > MOST_KEPT) this.received.shift();
    this.arrivals.emit("message", message);
  }
}
