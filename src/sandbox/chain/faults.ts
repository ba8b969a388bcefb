/** The call gets no result. */
export type CallFault =
  | { httpStatus: number; retryAfter?: number | string }
  | { rpcError: { code: number; message: string } }
  | "hang"
  | "reset"
  /** The node does what was asked, and the connection breaks before it answers. */
  | "lostAnswer";

/** A simulation gets a result that is wrong, or that tells of the node and not of the call. */
export type SimulationFault =
  /** Such as `preflight queue full`, which comes in the same field as a contract's refusal. */
  | { simulationError: string }
  /**
   * Core does not answer for entries of this name, such as `Jar`. stellar-rpc hands the contract
   * "no entry" instead. With no name it is the contract's own instance that cannot be read.
   */
  | { failedRead: string }
  | "failedRead";

export type Fault = CallFault | SimulationFault;

export function isSimulationFault(fault: Fault): fault is SimulationFault {
  if (typeof fault === "string") return fault === "failedRead";
  return "simulationError" in fault || "failedRead" in fault;
}

/** The ways in which one RPC server is told to misbehave. */
export class Faults {
  /** The node sees the chain only up to this many ledgers before the latest. */
  lagLedgers = 0;
  /** The last ledger that the node took in before it stopped following the network. */
  stalledAt: number | undefined;
  /** `getEvents` answers no events and the cursor that it was given, while its head moves on. */
  stuckCursor = false;
  /** Some providers answer a cursor from before their history with an empty success. */
  emptyPageForExpiredCursor = false;
  /** This many of the next transactions are answered `TRY_AGAIN_LATER`. */
  busySends = 0;
  /** This many of the next transactions are answered `PENDING`, and never reach a ledger. */
  droppedSends = 0;
  readonly #chain: { readonly latestLedger: number };
  #queue: { fault: Fault; remaining: number; method: string | undefined }[] = [];

  constructor(chain: { readonly latestLedger: number }) {
    this.#chain = chain;
  }

  /** Fails the next calls, of one method or of any. `times: Infinity` lasts until `clear`. */
  failNext(fault: Fault, { times = 1, method }: { times?: number; method?: string } = {}): void {
    const only = isSimulationFault(fault) ? "simulateTransaction" : undefined;
    this.#queue.push({ fault, remaining: times, method: method ?? only });
  }

  /** The node goes on answering, with today's latest ledger as its head. */
  stallHead(): void {
    this.stalledAt = this.#chain.latestLedger;
  }

  /** Makes the node healthy again: no queued failures, no lag, honest range errors. */
  clear(): void {
    this.#queue = [];
    this.lagLedgers = 0;
    this.stalledAt = undefined;
    this.stuckCursor = false;
    this.busySends = 0;
    this.droppedSends = 0;
    this.emptyPageForExpiredCursor = false;
  }

  take(method: string): Fault | undefined {
    const next = this.#queue.find(
      (queued) => queued.remaining > 0 && (queued.method ?? method) === method,
    );
    if (next) next.remaining -= 1;
    return next?.fault;
  }
}
