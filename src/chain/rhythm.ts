import { SECOND } from "../platform/clock.ts";
import { LEDGER_INTERVAL } from "./status.ts";

/** Between polls while a ledger is due. Half of it is the mean delay that polling adds. */
const STEP = 300;
/** Ledgers come up to a tenth sooner than their average. */
const EARLIEST = 0.9;
/** A ledger that takes longer is late, and tells little about the next. */
const LONGEST_INTERVAL = 6 * SECOND;
/** How much of the average the newest interval makes up. */
const WEIGHT = 0.2;

/**
 * Says when to poll: not until the next ledger can be there, then often, and less often the later
 * it is. It goes by when ledgers were first seen, as close times are whole seconds by other clocks.
 */
export class Rhythm {
  #interval = LEDGER_INTERVAL;
  /** `isFirst`: this ledger was there when polling began, so it may be of any age. */
  #newest: { ledger: number; seenAt: number; isFirst: boolean } | undefined;

  /** Takes the head that a poll sent at `now` found, and returns the time from then to the next. */
  waitAfter(ledger: number, now: number): number {
    const before = this.#newest;
    let newest = before ?? { ledger, seenAt: now, isFirst: true };
    if (before && ledger > before.ledger) {
      const interval = Math.min((now - before.seenAt) / (ledger - before.ledger), LONGEST_INTERVAL);
      if (!before.isFirst) this.#interval += (Math.max(0, interval) - this.#interval) * WEIGHT;
      newest = { ledger, seenAt: now, isFirst: false };
    }
    this.#newest = newest;

    const age = Math.max(0, now - newest.seenAt);
    const untilDue = newest.isFirst ? 0 : this.#interval * EARLIEST - age;
    const backoff = Math.min((age - LONGEST_INTERVAL) / 4, LEDGER_INTERVAL);
    return Math.max(STEP, untilDue, backoff);
  }
}
