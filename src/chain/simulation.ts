// A simulation that fails may tell of the node and not of the call. stellar-rpc reports its own
// overload in the field that holds a contract's refusal, and when it cannot read an entry from
// Core, it runs the contract as if there were none.
import { z } from "zod";
import { NodeError, RpcError, Unavailable } from "./rpc-errors.ts";
import type { Rpc } from "./rpc.ts";
import { hostError } from "./transactions/host-error.ts";

/** The call would end in `error`, such as `Error(Contract, #3)`. */
export interface Failure {
  latestLedger: number;
  error: string;
}

const failureSchema = z.object({ latestLedger: z.int32(), error: z.string() });

/** One call, which can be simulated more than once. */
export class Simulation<Success extends { latestLedger: number }> {
  readonly #rpc: Rpc;
  readonly #transaction: string;
  readonly #schema: z.ZodType<Failure | Success>;
  readonly #signal: AbortSignal | undefined;

  constructor(rpc: Rpc, transaction: string, success: z.ZodType<Success>, signal?: AbortSignal) {
    this.#rpc = rpc;
    this.#transaction = transaction;
    this.#schema = z.union([failureSchema, success]);
    this.#signal = signal;
  }

  /** A failure in doubt stands only if no node, asked again, has another outcome. */
  async run(isInDoubt = isStorageError): Promise<Failure | Success> {
    const outcome = await this.#ask();
    if (!("error" in outcome) || !isInDoubt(outcome)) return outcome;
    return this.runPast(outcome).catch((error: unknown) => {
      if (error instanceof RpcError && error.reasons.some(isRepeat)) return outcome;
      throw error;
    });
  }

  /** Asks each node for an outcome that is not this one, and no older. Throws if none has one. */
  runPast({ error, latestLedger }: Failure): Promise<Failure | Success> {
    return this.#ask((outcome) => {
      if (outcome.latestLedger < latestLedger) throw new Unavailable("is behind another node");
      if ("error" in outcome && outcome.error === error) {
        throw new RepeatedFailure(`cannot read an entry that exists, and answers ${error}`);
      }
    });
  }

  async #ask(check?: (outcome: Failure | Success) => void): Promise<Failure | Success> {
    const params = { transaction: this.#transaction };
    const accept = (result: unknown, quote: (text: string) => string): Failure | Success => {
      const outcome = this.#schema.parse(result);
      if ("error" in outcome) {
        const error = hostError(outcome.error);
        if (!error) throw new NodeError(`could not simulate the call: ${quote(outcome.error)}`);
        outcome.error = error;
      }
      check?.(outcome);
      return outcome;
    };
    return this.#rpc.askCurrent("simulateTransaction", params, accept, this.#signal);
  }
}

class RepeatedFailure extends NodeError {}

const isRepeat = (reason: NodeError): boolean => reason instanceof RepeatedFailure;

/** What any call ends in when the contract's own instance or code could not be read. */
function isStorageError({ error }: Failure): boolean {
  return error.startsWith("Error(Storage,");
}
