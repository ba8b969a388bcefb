/** Sends that start together. Each step then runs for many in a row, which caches reward. */
const BURST = 64;
/** Over twice the sockets to one origin, so that each answer finds the next send signed. */
const MOST_UNANSWERED = 112;
/** How long unanswered sends may hold others back. After that, the wait is their receivers'. */
const PATIENCE_MS = 10;

/**
 * Starts sends about as fast as they are answered. A large claim that started at once would open
 * sockets by the thousand, where quick receivers need a few dozen, and would stall the event loop.
 */
export class Pacer<Item> {
  readonly #send: (burst: Item[]) => Promise<void>[];
  #waiting: Item[] = [];
  #unfinished = 0;
  readonly #whenIdle: (() => void)[] = [];
  #recent = { unanswered: 0 };
  #isBurstPlanned = false;
  #isPatienceRunning = false;

  /** `send` starts each item, and must not reject. */
  constructor(send: (burst: Item[]) => Promise<void>[]) {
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
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#whenIdle.push(resolve);
      this.#plan();
    });
  }

  #plan(): void {
    if (this.waiting + this.#unfinished === 0) {
      for (const resolve of this.#whenIdle.splice(0)) resolve();
    } else if (this.#recent.unanswered > MOST_UNANSWERED) {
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
    const end = (): void => {
      this.#unfinished -= 1;
      recent.unanswered -= 1;
      this.#plan();
    };
    for (const sending of this.#send(this.#waiting.splice(0, BURST))) {
      void sending.then(end);
      this.#unfinished += 1;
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
