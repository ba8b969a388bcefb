import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../../platform/clock.ts";
import { waitIn } from "../refusal.ts";

/** The lowest rate that Resend gives an account, assumed until an answer tells. */
const LOWEST_LIMIT = 2;
const WINDOW = SECOND;
/** An answer may raise the limit at any moment, so a waiting send looks again this often. */
const GLANCE = 25;

/**
 * Keeps requests within what the `ratelimit-*` headers allow. They count the requests of every
 * process, so processes need share nothing. The window passes in the provider's time, not the clock's.
 */
export class RateWindow {
  #limit = LOWEST_LIMIT;
  #used = 0;
  #endsAt = 0;

  /** Takes a turn and answers 0, or answers how far off one is if that is past `patienceMs`. */
  async takeTurn(patienceMs: number): Promise<number> {
    const giveUpAt = performance.now() + patienceMs;
    while (!this.#take()) {
      if (this.#endsAt > giveUpAt) return Math.max(1, Math.ceil(this.#endsAt - performance.now()));
      await sleep(GLANCE);
    }
    return 0;
  }

  observe(headers: Record<string, string>): void {
    const limit = Number(headers["ratelimit-limit"]);
    const remaining = Number(headers["ratelimit-remaining"]);
    if (!(limit > 0 && remaining >= 0)) return;
    this.#limit = limit;
    this.#used = Math.max(this.#used, limit - remaining);
    if (this.#used < limit) return;
    this.#endsAt = performance.now() + (waitIn(headers["ratelimit-reset"]) ?? WINDOW);
  }

  #take(): boolean {
    const now = performance.now();
    if (now >= this.#endsAt) {
      this.#used = 0;
      this.#endsAt = now + WINDOW;
    }
    if (this.#used >= this.#limit) return false;
    this.#used += 1;
    return true;
  }
}
