import { randomBytes } from "node:crypto";
import { type Clock, systemClock } from "../../platform/clock.ts";
import type { Contract, EmittedEvent } from "./contract.ts";
import { eventId } from "./event-id.ts";
import { History, type RpcEvent } from "./history.ts";

export interface LocalChainOptions {
  clock?: Clock;
  passphrase?: string;
  /** The chain begins with this ledger, closed and empty. */
  firstLedger?: number;
  /** How many ledgers stay readable. */
  retention?: number;
}

/** A Stellar network in memory, whose ledgers close only when it is told to close them. */
export class LocalChain {
  readonly passphrase: string;
  readonly retention: number;
  readonly history = new History();
  readonly #clock: Clock;
  readonly #contracts = new Map<string, Contract>();
  #open: { hash: string; successful: boolean; events: EmittedEvent[] }[] = [];
  #latestLedger: number;
  #oldestLedger: number;

  constructor({
    clock = systemClock,
    passphrase = "Standalone Network ; February 2017",
    firstLedger = 1000,
    retention = 120_960,
  }: LocalChainOptions = {}) {
    this.passphrase = passphrase;
    this.retention = retention;
    this.#clock = clock;
    this.#latestLedger = firstLedger;
    this.#oldestLedger = firstLedger;
    this.history.addClose(firstLedger, clock());
  }

  get latestLedger(): number {
    return this.#latestLedger;
  }

  get oldestLedger(): number {
    return this.#oldestLedger;
  }

  /** Deploying to an id that is taken swaps the code, as an upgrade does. */
  deploy(contract: Contract): void {
    this.#contracts.set(contract.contractId, contract);
  }

  contract(contractId: string): Contract | undefined {
    return this.#contracts.get(contractId);
  }

  /** Puts one transaction in the open ledger and returns its hash. */
  submit(events: EmittedEvent[], { successful = true }: { successful?: boolean } = {}): string {
    const hash = randomBytes(32).toString("hex");
    this.#open.push({ hash, successful, events });
    return hash;
  }

  closeLedger(at: Date = this.#clock()): void {
    const ledger = this.#latestLedger + 1;
    const ledgerClosedAt = at.toISOString().replace(/\.\d+Z$/, "Z");
    for (const [index, { hash, successful, events }] of this.#open.entries()) {
      const transaction = index + 1;
      this.history.addTransaction({
        hash,
        ledger,
        applicationOrder: transaction,
        successful,
        events: events.map(({ contractId, topic, value }, event) => ({
          type: "contract",
          ledger,
          ledgerClosedAt,
          contractId,
          id: eventId({ ledger, transaction, operation: 0, event }),
          operationIndex: 0,
          transactionIndex: transaction,
          txHash: hash,
          inSuccessfulContractCall: successful,
          topic: topic.length > 0 ? topic : undefined,
          value,
        })),
      });
    }
    this.#open = [];
    this.#advanceTo(ledger, at);
  }

  /** Passes quiet ledgers at once. Transactions that are waiting stay in the open ledger. */
  skipLedgers(count: number): void {
    if (!Number.isInteger(count) || count < 0)
      throw new RangeError(`Cannot skip ${count} ledgers.`);
    if (count > 0) this.#advanceTo(this.#latestLedger + count, this.#clock());
  }

  /** Drops history, as a node does when ledgers leave its retention window. */
  forgetBefore(ledger: number): void {
    if (ledger > this.#latestLedger) {
      throw new RangeError(`Cannot forget the latest ledger, ${this.#latestLedger}.`);
    }
    if (ledger <= this.#oldestLedger) return;
    this.#oldestLedger = ledger;
    this.history.dropBefore(ledger);
  }

  /** Appends saved `getEvents` events as they are. They may continue the latest ledger. */
  load(events: readonly RpcEvent[]): void {
    let previousId = this.history.lastEventId;
    for (const { id, ledger } of events) {
      if (id <= previousId || ledger < this.#latestLedger) {
        throw new RangeError(
          `Cannot load event ${id} of ledger ${ledger}: the chain is already past it. ` +
            "Load events once each, oldest first.",
        );
      }
      previousId = id;
    }
    for (const event of events) {
      this.history.addSavedEvent(event);
      this.#advanceTo(event.ledger, new Date(event.ledgerClosedAt));
    }
  }

  #advanceTo(ledger: number, at: Date): void {
    this.#latestLedger = ledger;
    this.history.addClose(ledger, at);
    this.forgetBefore(ledger - this.retention + 1);
  }
}
