/** Why one node gave no usable answer. The message continues "node 1 …" and holds no URL. */
export class NodeError extends Error {}

/** The node could not be reached, is overloaded or lags, which says nothing about the request. */
export class Unavailable extends NodeError {}

/** The same request may succeed if it asks for less. */
export class TooMuchAsked extends NodeError {}

/** The node does not have the ledger that was asked for: it is too old, or too new. */
export class OutOfRange extends NodeError {
  readonly oldestLedger: number;

  constructor(oldestLedger: number, latestLedger: number) {
    super(`has only ledgers ${oldestLedger} to ${latestLedger}`);
    this.oldestLedger = oldestLedger;
  }
}

/** A call that no node answered. Its message is safe to show to anyone. */
export class RpcError extends Error {
  /** One for each node, in the order of their URLs. */
  readonly reasons: NodeError[];

  constructor(method: string, reasons: NodeError[]) {
    const clauses = reasons.map(({ message }, index) => `node ${index + 1} ${message}`);
    super(`Stellar RPC ${method} failed: ${clauses.join("; ")}.`);
    this.reasons = reasons;
  }
}
