export type Fault =
  | { httpStatus: number; retryAfter?: number | string }
  | { rpcError: { code: number; message: string } }
  | "hang"
  | "reset"
  /** The node does what was asked, and the connection breaks before it answers. */
  | "lostAnswer";

/** The ways in which one RPC server is told to misbehave. */
export class Faults {
  /** The node sees the chain only up to this many ledgers before the latest. */
  lagLedgers = 0;
  /** Some providers answer a cursor from before their history with an empty success. */
  emptyPageForExpiredCursor = false;
  /** This many of the next transactions are answered `TRY_AGAIN_LATER`. */
  busySends = 0;
  /** This many of the next transactions are answered `PENDING`, and never reach a ledger. */
  droppedSends = 0;
  #queue: { fault: Fault; remaining: number; method: string | undefined }[] = [];

  /** Fails the next calls, of one method or of any. `times: Infinity` lasts until `clear`. */
  failNext(fault: Fault, { times = 1, method }: { times?: number; method?: string } = {}): void {
    this.#queue.push({ fault, remaining: times, method });
  }

  /** Makes the node healthy again: no queued failures, no lag, honest range errors. */
  clear(): void {
    this.#queue = [];
    this.lagLedgers = 0;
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
