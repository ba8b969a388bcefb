import { setImmediate as nextTurn } from "node:timers/promises";

/** Sends that start together. Each step then runs for many in a row, which caches reward. */
const BURST = 32;
const MOST_UNANSWERED = 96;
/** A send that is unanswered for this long waits on its receiver, and holds no other back. */
const PATIENCE_MS = 10;

/**
 * Starts sends about as fast as they are answered. A large claim that started at once would open a
 * socket for each send, where quick receivers need a few dozen, and would stall the event loop.
 */
export class Pacer<Item> {
  readonly #send: (item: Item) => Promise<void>;
  readonly #waiting: Item[] = [];
  readonly #sending = new Set<Promise<void>>();
  #recent = { unanswered: 0 };
  #nextBurst: NodeJS.Immediate | undefined;
  #patience: NodeJS.Timeout | undefined;

  /** `send` must not reject. */
  constructor(send: (item: Item) => Promise<void>) {
    this.#send = send;
  }

  /** How many have not started. */
  get waiting(): number {
    return this.#waiting.length;
  }

  add(items: Item[]): void {
    this.#waiting.push(...items);
    this.#plan();
  }

  /** Resolves once all that was added has been sent. */
  async idle(): Promise<void> {
    while (this.waiting + this.#sending.size > 0) await Promise.all([...this.#sending, nextTurn()]);
  }

  #plan(): void {
    if (this.waiting === 0) return;
    if (this.#recent.unanswered <= MOST_UNANSWERED) {
      this.#nextBurst ??= setImmediate(() => this.#burst());
    } else {
      this.#patience ??= setTimeout(() => this.#stopWaiting(), PATIENCE_MS);
    }
  }

  #burst(): void {
    this.#nextBurst = undefined;
    const recent = this.#recent;
    for (const item of this.#waiting.splice(0, BURST)) {
      const sending = this.#send(item).then(() => {
        this.#sending.delete(sending);
        recent.unanswered -= 1;
        this.#plan();
      });
      this.#sending.add(sending);
      recent.unanswered += 1;
    }
    this.#plan();
  }

  #stopWaiting(): void {
    this.#patience = undefined;
    this.#recent = { unanswered: 0 };
    this.#plan();
  }
}
