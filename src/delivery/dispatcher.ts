import { later, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Job } from "../platform/loop.ts";
import { claimReady, releaseDue, type Claim, type Sendable } from "./journal/claim.ts";
import { stepInsteadOfAttempt, type Step } from "./journal/next-step.ts";
import { recordResults } from "./journal/record.ts";
import type { Result } from "./journal/settle.ts";
import { holdBack, type Caps } from "./preferences/holds.ts";
import { restOfLines } from "./preferences/rest-of-line.ts";
import { ProviderState } from "./provider-state.ts";
import { Sender, type SenderParts } from "./sender.ts";
import { Slots, type Room } from "./slots.ts";

export interface DispatcherParts extends SenderParts {
  db: Db;
  /** Given for a channel that people read, where quiet hours and digests then apply too. */
  caps?: Caps;
}

const POLL_INTERVAL = SECOND / 2;
/** A lease outlasts the longest send by this much, which leaves time to start and record it. */
const LEASE_MARGIN = 25 * SECOND;
const RELEASE_BATCH = 5000;
/** With more sends than this still to start, a run would only make batches smaller. */
const ENOUGH_IN_HAND = 1024;
const WHILE_SENDING = 5;

/**
 * Works through one channel's deliveries. A run records the sends that have ended and refills their
 * slots; it never waits for a send, so batches are single rows when it is quiet and grow with load.
 */
export class Dispatcher implements Job {
  readonly name: string;
  readonly #parts: DispatcherParts;
  readonly #slots: Slots;
  readonly #provider: ProviderState;
  readonly #sender: Sender;
  #results: Result[] = [];
  #lastEndpoint = 0;
  #lastFailing = 0;
  #nextRelease = new Date(0);
  /** Says that there may be new work. Polling finds it too, only later. */
  wake: () => void = () => undefined;

  constructor(parts: DispatcherParts) {
    this.name = `${parts.channel.name} dispatcher`;
    this.#parts = parts;
    this.#slots = new Slots(parts.channel);
    this.#provider = new ProviderState(parts.channel.name);
    this.#sender = new Sender(parts, this.#provider, (result) => this.#end(result));
  }

  attach(wake: () => void): void {
    this.wake = wake;
  }

  async runOnce(): Promise<number> {
    if (this.#hasEnoughInHand()) return WHILE_SENDING;
    const moreAreDue = await this.#release();
    // Recording comes first, because it frees the endpoints' own slots for the claim.
    await this.#record();
    const moreAreReady = await this.#refill();
    return moreAreDue || moreAreReady ? 0 : POLL_INTERVAL;
  }

  /** Waits for the sends in flight, and records them. */
  async finish(): Promise<void> {
    await this.#sender.idle();
    await this.#record();
  }

  async #record(): Promise<void> {
    const results = this.#results;
    if (results.length === 0) return;
    this.#results = [];
    try {
      await recordResults(this.#parts.db, results, this.#parts.clock());
    } catch (error) {
      // Kept for the next run, so that a database restart causes no duplicates.
      this.#results = results.concat(this.#results);
      throw error;
    }
    await this.#provider.saveProblem(this.#parts.db, this.#parts.clock());
  }

  async #release(): Promise<boolean> {
    const now = this.#parts.clock();
    if (now < this.#nextRelease) return false;
    if ((await releaseDue(this.#parts.db, now, RELEASE_BATCH)) === RELEASE_BATCH) return true;
    this.#nextRelease = later(now, POLL_INTERVAL / 2);
    return false;
  }

  async #refill(): Promise<boolean> {
    const now = this.#parts.clock();
    if (this.#provider.isThrottled(now)) return false;
    await this.#resumeFailing(now);
    const room = this.#slots.room();
    if (room.limit === 0) return false;

    const afterEndpoint = this.#lastEndpoint;
    if (this.#lastFailing > 0) room.failingLimit = 0;
    const claims = await this.#claim(room, afterEndpoint, now);

    const filled = claims.length === room.limit;
    this.#lastEndpoint = filled ? lastOf(claims) : 0;
    return filled || afterEndpoint > 0 || this.#results.length > 0;
  }

  /** Failing endpoints take turns at their share, or the oldest would keep it from the others. */
  async #resumeFailing(now: Date): Promise<void> {
    const room = this.#slots.room();
    if (this.#lastFailing === 0 || room.limit === 0 || room.failingLimit === 0) return;
    await this.#claim(room, this.#lastFailing, now);
  }

  async #claim(room: Room, afterEndpoint: number, now: Date): Promise<Claim[]> {
    const { db, channel } = this.#parts;
    const leasedUntil = later(now, channel.timeoutMs + LEASE_MARGIN);
    const request = { ...room, channel: channel.name, now, leasedUntil, afterEndpoint };
    const claims = await claimReady(db, request);
    if (room.failingLimit > 0) {
      const failing = claims.filter((claim) => claim.failing);
      this.#lastFailing = failing.length === room.failingLimit ? lastOf(failing) : 0;
    }
    for (const claim of await this.#sendable(claims, now)) {
      this.#slots.take(claim);
      this.#sender.add(claim);
    }
    return claims;
  }

  /** Sets aside the claims that must not be attempted now, and answers the rest. */
  async #sendable(claims: Claim[], now: Date): Promise<Sendable[]> {
    const { db, channel, caps } = this.#parts;
    const sieve = (stepOf: (claim: Claim) => Step | undefined): void => {
      claims = claims.filter((claim) => {
        const step = stepOf(claim);
        if (step) this.#results.push({ claim, step });
        return !step;
      });
    };
    sieve((claim) => stepInsteadOfAttempt(claim, now));
    if (caps) {
      const held = await holdBack({ db, channel: channel.name, caps }, claims as Sendable[], now);
      sieve((claim) => held.get(claim));
      for (const result of await restOfLines(db, channel.name, held)) this.#results.push(result);
    }
    return claims as Sendable[];
  }

  #end(result: Result): void {
    this.#results.push(result);
    this.#slots.release(result.claim);
    if (!this.#hasEnoughInHand()) this.wake();
  }

  #hasEnoughInHand(): boolean {
    return this.#sender.waiting > ENOUGH_IN_HAND;
  }
}

function lastOf(claims: Claim[]): number {
  return Math.max(...claims.map((claim) => claim.endpointId));
}
