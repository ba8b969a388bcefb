import type { xdr } from "@stellar/stellar-sdk";
import { later } from "../../platform/clock.ts";
import { endOfLedger, positionOf } from "./event-id.ts";

/** An event as `getEvents` serves it. */
export interface RpcEvent {
  id: string;
  type: string;
  ledger: number;
  ledgerClosedAt: string;
  contractId: string;
  txHash: string;
  transactionIndex?: number;
  operationIndex?: number;
  inSuccessfulContractCall?: boolean;
  topic?: string[];
  value: string;
}

/** What `getTransaction` shows of a transaction besides its events. */
export interface Receipt {
  envelope: xdr.TransactionEnvelope;
  result: xdr.TransactionResult;
  returnValue?: xdr.ScVal;
}

export interface ClosedTransaction {
  hash: string;
  ledger: number;
  applicationOrder: number;
  successful: boolean;
  events: RpcEvent[];
  /** Built when it is asked for. A transaction known only by its events has none. */
  receipt?: () => Receipt;
}

/** What the closed ledgers hold. A run of quiet ledgers costs one entry, however long it is. */
export class History {
  readonly #events: RpcEvent[] = [];
  readonly #transactions = new Map<string, ClosedTransaction>();
  readonly #closes: { ledger: number; at: Date; spacing: number }[] = [];

  get lastEventId(): string {
    return this.#events.at(-1)?.id ?? "";
  }

  /** Ledgers since the previous close lead up to this time, `spacing` milliseconds apart. */
  addClose(ledger: number, at: Date, spacing = 0): void {
    if (this.#closes.at(-1)?.ledger === ledger) this.#closes.pop();
    this.#closes.push({ ledger, at, spacing });
  }

  addTransaction(transaction: ClosedTransaction): void {
    this.#transactions.set(transaction.hash, transaction);
    for (const event of transaction.events) this.#events.push(event);
  }

  /** Adds an event whose transaction is known only through its events. */
  addSavedEvent(event: RpcEvent): void {
    const transaction = this.#transactions.get(event.txHash) ?? {
      hash: event.txHash,
      ledger: event.ledger,
      applicationOrder: positionOf(event.id).transaction,
      successful: event.inSuccessfulContractCall !== false,
      events: [],
    };
    transaction.events.push(event);
    this.#transactions.set(transaction.hash, transaction);
    this.#events.push(event);
  }

  dropBefore(ledger: number): void {
    this.#events.splice(0, this.#indexAfter(endOfLedger(ledger - 1)));
    this.#closes.splice(0, this.#indexOfClose(ledger));
    for (const transaction of this.#transactions.values()) {
      if (transaction.ledger >= ledger) break;
      this.#transactions.delete(transaction.hash);
    }
  }

  closeTime(ledger: number): Date {
    const close = this.#closes[this.#indexOfClose(ledger)];
    if (!close) throw new RangeError(`Ledger ${ledger} has not closed.`);
    return later(close.at, (ledger - close.ledger) * close.spacing);
  }

  transaction(hash: string): ClosedTransaction | undefined {
    return this.#transactions.get(hash);
  }

  *eventsAfter(cursor: string): Generator<RpcEvent> {
    let index = this.#indexAfter(cursor);
    for (let event = this.#events[index]; event; event = this.#events[++index]) yield event;
  }

  #indexAfter(cursor: string): number {
    return countLeading(this.#events, (event) => event.id <= cursor);
  }

  #indexOfClose(ledger: number): number {
    return countLeading(this.#closes, (close) => close.ledger < ledger);
  }
}

/** Binary search: the items that pass the test must all come before those that fail it. */
function countLeading<Item>(items: Item[], test: (item: Item) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
