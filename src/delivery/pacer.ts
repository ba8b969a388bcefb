import { setImmediate as nextTurn } from "node:timers/promises";

/** Sends that start together. Each step then runs for many in a row, which caches reward. */
const BURST = 32;
const MOST_UNANSWERED = 96;
/** How long unanswered sends may hold others back. After that, the wait is their receivers'. */
const PATIENCE_MS = 10;

/**
 * Starts sends about as fast as they are answered. A large claim that started at once would open a
 * socket for each send, where quick receivers need a few dozen, and would stall the event loop.
 */
export class Pacer<Item> {
  readonly #send: (item: Item) => Promise<void>;
  #waiting: Item[] = [];
  readonly #sending = new Set<Promise<void>>();
  #recent = { unanswered: 0 };
  #isBurstPlanned = false;
  #isPatienceRunning = false;

  /** `send` must not reject. */
  constructor(send: (item: Item) => Promise<void>) {
    this.#send = send;
  }

  /** How many have not started. */
  get waiting(): number {
    return this.#waiting.length;
  }

  add(item: Item): void {
    this.#waiting.push(item);
    this.#plan();
  }

  /** Takes out, and answers, the chosen ones among those that have not started. */
  withdraw(isChosen: (item: Item) => boolean): Item[] {
    const chosen = this.#waiting.filter(isChosen);
    if (chosen.length > 0) this.#waiting = this.#waiting.filter((item) => !isChosen(item));
    return chosen;
  }

  /** Resolves once all that was added has been sent. */
  async idle(): Promise<void> {
    while (this.waiting + this.#sending.size > 0) await Promise.all([...this.#sending, nextTurn()]);
  }

  #plan(): void {
    if (this.#recent.unanswered > MOST_UNANSWERED) {
      if (!this.#isPatienceRunning) setTimeout(() => this.#stopWaiting(), PATIENCE_MS);
      this.#isPatienceRunning = true;
    } else if (this.waiting > 0) {
      if (!this.#isBurstPlanned) setImmediate(() => this.#burst());
      this.#isBurstPlanned = true;
    }
  }

  #burst(): void {
    this.#isBurstPlanned = false;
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
    this.#isPatienceRunning = false;
    this.#recent = { unanswered: 0 };
    this.#plan();
  }
}
