import { Agent } from "undici";
import { z } from "zod";
import { type Clock, systemClock } from "../platform/clock.ts";
import { NodeError, RpcError, Unavailable } from "./rpc-errors.ts";
import { RpcNode } from "./rpc-node.ts";

const LARGEST_REPLY_BYTES = 32 * 1024 * 1024;

export interface RpcOptions {
  urls: readonly string[];
  /** The deadline of one request to one node. */
  timeoutMs: number;
  clock?: Clock;
}

/**
 * Reads one node's result, or passes over that node by throwing a ZodError or a NodeError. Words of
 * the node's go through `quote` before they go into an error.
 */
type Accept<Reply> = (result: unknown, quote: (text: string) => string) => Reply;

/** Stellar RPC over several nodes. A call tries each once, starting with the last that answered. */
export class Rpc {
  readonly #agent: Agent;
  readonly #nodes: RpcNode[];
  #preferred = 0;
  #passphrase: string | undefined;
  #requiredLedger = 0;
  #newestStateLedger = 0;

  constructor({ urls, timeoutMs, clock = systemClock }: RpcOptions) {
    if (urls.length === 0) throw new Error("Stellar RPC needs at least one URL.");
    this.#agent = new Agent({ maxResponseSize: LARGEST_REPLY_BYTES, connectTimeout: timeoutMs });
    this.#nodes = urls.map(
      (url) => new RpcNode(url, { dispatcher: this.#agent, timeoutMs, clock }),
    );
  }

  /** From now on, a node is asked nothing until it has shown that it is on this network. */
  requireNetwork(passphrase: string): void {
    this.#passphrase = passphrase;
  }

  /** From now on, `askCurrent` passes over a node that has not reached this ledger. */
  requireLedger(ledger: number): void {
    this.#requiredLedger = Math.max(this.#requiredLedger, ledger);
  }

  /** No answer of `askCurrent` has shown the chain as of a later ledger than this. */
  get newestStateLedger(): number {
    return this.#newestStateLedger;
  }

  call(method: string, params?: object, signal?: AbortSignal): Promise<unknown> {
    return this.ask(method, params, (result) => result, signal);
  }

  async ask<Reply>(
    method: string,
    params: object | undefined,
    accept: Accept<Reply>,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const nodes = [...this.#nodes.entries()];
    const reasons: NodeError[] = [];
    for (const [index, node] of [...nodes.splice(this.#preferred), ...nodes]) {
      try {
        if (this.#passphrase !== undefined) await node.confirmNetwork(this.#passphrase, signal);
        const reply = accept(await node.call(method, params, signal), (text) => node.quote(text));
        this.#preferred = index;
        return reply;
      } catch (error) {
        signal?.throwIfAborted();
        reasons[index] = asNodeError(error);
      }
    }
    throw new RpcError(method, reasons);
  }

  /** A node that lags behind the events we hold would deny that their jar or transaction exists. */
  askCurrent<Reply extends { latestLedger: number }>(
    method: string,
    params: object | undefined,
    reader: z.ZodType<Reply> | Accept<Reply>,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const needed = this.#requiredLedger;
    const accept: Accept<Reply> = (result, quote) => {
      const reply = typeof reader === "function" ? reader(result, quote) : reader.parse(result);
      this.#newestStateLedger = Math.max(this.#newestStateLedger, reply.latestLedger);
      if (reply.latestLedger >= needed) return reply;
      throw new Unavailable(
        `is at ledger ${reply.latestLedger}, behind an event of ledger ${needed}`,
      );
    };
    return this.ask(method, params, accept, signal);
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}

function asNodeError(error: unknown): NodeError {
  if (error instanceof NodeError) return error;
  if (!(error instanceof z.ZodError)) throw error;
  const place = error.issues[0]?.path.join(".");
  return new NodeError(`sent a malformed reply${place ? ` (at ${place})` : ""}`);
}

const healthSchema = z.object({ oldestLedger: z.int32(), latestLedger: z.int32() });

export function ledgerRange(rpc: Rpc, signal?: AbortSignal): Promise<z.infer<typeof healthSchema>> {
  return rpc.ask("getHealth", undefined, (result) => healthSchema.parse(result), signal);
}
