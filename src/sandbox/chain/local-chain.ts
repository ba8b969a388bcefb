import { randomBytes } from "node:crypto";
import type { xdr } from "@stellar/stellar-sdk";
import { SECOND } from "../../platform/clock.ts";
import type { Contract, EmittedEvent, Invocation } from "./contract.ts";
import { eventId } from "./event-id.ts";
import { History, type RpcEvent } from "./history.ts";
import { type MovableClock, movableClock } from "./movable-clock.ts";
import { Storage } from "./storage.ts";
import { Accounts } from "./transactions/accounts.ts";
import type { OpenTransaction } from "./transactions/apply.ts";
import { execute } from "./transactions/execute.ts";
import { TransactionQueue } from "./transactions/queue.ts";
import { unsignedReceipt } from "./transactions/receipts.ts";

export const LEDGER_INTERVAL = 5 * SECOND;
const LAST_LEDGER = 2 ** 31 - 1;

export interface LocalChainOptions {
  clock?: MovableClock;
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
  readonly clock: MovableClock;
  readonly storage = new Storage();
  readonly accounts = new Accounts(this);
  readonly queue: TransactionQueue = new TransactionQueue(this);
  /** By account: the weight of its own key, and what a payment needs. By default 1 and 0. */
  readonly thresholds = new Map<string, { master: number; medium: number }>();
  /** By contract id: the last ledgers that its rent is paid for. Any other's is paid far ahead. */
  readonly lifetimes = new Map<string, { code?: number; instance?: number }>();
  /** Whether a transaction that a node accepts gets a ledger at once. */
  closeOnSend = false;
  readonly #contracts = new Map<string, Contract>();
  #open: OpenTransaction[] = [];
  #latestLedger: number;
  #oldestLedger: number;
  #keepsAllUntilLedger = 0;

  constructor({
    clock = movableClock(),
    passphrase = "Standalone Network ; February 2017",
    firstLedger = 1000,
    retention = 120_960,
  }: LocalChainOptions = {}) {
    this.passphrase = passphrase;
    this.retention = retention;
    this.clock = clock;
    this.#latestLedger = firstLedger;
    this.#oldestLedger = firstLedger;
    this.history.addClose(firstLedger, clock());
  }

  get latestLedger(): number {
    return this.#latestLedger;
  }

  /** The ledger in which a call made now would run. */
  get openLedger(): number {
    return this.#latestLedger + 1;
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

  get contracts(): Contract[] {
    return [...this.#contracts.values()];
  }

  /** Puts one transaction in the open ledger and returns its hash. */
  submit(
    events: EmittedEvent[],
    options: { successful?: boolean; call?: Invocation } = {},
  ): string {
    const { successful = true, call: invocation } = options;
    const hash = randomBytes(32).toString("hex");
    const receipt = invocation && (() => unsignedReceipt(this.passphrase, { invocation }));
    this.#open.push({ hash, successful, events, receipt });
    return hash;
  }

  /** Runs a call in the open ledger with no signature and no fee. A refusal is thrown. */
  invoke(source: string, invocation: Invocation): { hash: string; value: xdr.ScVal } {
    const { value, events } = execute(this, invocation);
    const hash = randomBytes(32).toString("hex");
    const receipt = () => unsignedReceipt(this.passphrase, { source, invocation, value });
    this.#open.push({ hash, successful: true, events, receipt });
    return { hash, value };
  }

  closeLedger(at: Date = this.clock()): void {
    const ledger = this.openLedger;
    this.#open.push(...this.queue.applyAll(at));
    const ledgerClosedAt = at.toISOString().replace(/\.\d+Z$/, "Z");
    for (const [index, { hash, successful, events, receipt }] of this.#open.entries()) {
      const transaction = index + 1;
      this.history.addTransaction({
        hash,
        ledger,
        applicationOrder: transaction,
        successful,
        receipt,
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
    if (count > 0) this.#advanceTo(this.#latestLedger + count, this.clock());
  }

  /**
   * Closes the open ledger, then moves the clock and the ledgers forward together. Nobody can read
   * during the jump, so nothing is forgotten until a whole retention window after it.
   */
  passTime(milliseconds: number): void {
    if (!(milliseconds >= 0)) throw new RangeError(`Cannot pass ${milliseconds} ms.`);
    const ledger = this.#latestLedger + Math.max(1, Math.round(milliseconds / LEDGER_INTERVAL));
    if (ledger > LAST_LEDGER) throw new RangeError(`Cannot pass ledger ${LAST_LEDGER}.`);
    if (this.#open.length > 0 || !this.queue.isEmpty) this.closeLedger();
    this.clock.advance(milliseconds);
    const quietLedgers = Math.max(1, ledger - this.#latestLedger);
    this.#keepsAllUntilLedger = ledger + this.retention;
    this.#advanceTo(this.#latestLedger + quietLedgers, this.clock(), milliseconds / quietLedgers);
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

  #advanceTo(ledger: number, at: Date, spacing?: number): void {
    this.#latestLedger = ledger;
    this.history.addClose(ledger, at, spacing);
    if (ledger >= this.#keepsAllUntilLedger) this.forgetBefore(ledger - this.retention + 1);
  }
}
