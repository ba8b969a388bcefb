import { later, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import type { Job } from "../platform/loop.ts";
import { claimReady, releaseDue, slotsOf, type Send, type Sendable } from "./journal/claim.ts";
import { stepInsteadOfAttempt, type Result } from "./journal/next-step.ts";
import { Recorder } from "./journal/recorder.ts";
import { holdBack, type Caps } from "./preferences/holds.ts";
import { ProviderState } from "./provider-state.ts";
import { SendQueue, type Room, type SendQueueParts } from "./send-queue.ts";

export interface DispatcherParts extends SendQueueParts {
  db: Db;
  log: Log;
  /** Given for a channel that people read, where quiet hours and digests then apply too. */
  caps?: Caps;
}

const POLL_INTERVAL = SECOND / 2;
/** A lease outlasts the longest send by this much, which leaves time to start and record it. */
const LEASE_MARGIN = 25 * SECOND;
const RELEASE_BATCH = 5000;

/**
 * Works through one channel's deliveries. A run claims as many as there is room for, and waits
 * neither for their sends nor for the recording of results, which wakes it when there is more room.
 */
export class Dispatcher implements Job {
  readonly name: string;
  readonly #parts: DispatcherParts;
  readonly #provider: ProviderState;
  readonly #sends: SendQueue;
  readonly #recorder: Recorder;
  /** Whose turn it was last. The reserved slots go round apart, or the lowest ids would get more. */
  readonly #lastEndpoint = { usual: 0, reserved: 0 };
  #lastFailing = 0;
  #retriesFirst = false;
  #nextRelease = new Date(0);
  /** Says that there may be new work. Polling finds it too, only later. */
  wake: () => void = () => undefined;

  constructor(parts: DispatcherParts) {
    this.name = `${parts.channel.name} dispatcher`;
    this.#parts = parts;
    this.#provider = new ProviderState(parts.channel.name);
    this.#recorder = new Recorder(parts, () => this.wake());
    this.#sends = new SendQueue(parts, this.#provider, (results) => this.#record(results));
  }

  attach(wake: () => void): void {
    this.wake = wake;
  }

  async runOnce(): Promise<number> {
    await this.#recorder.retry();
    const moreAreDue = await this.#release();
    const moreAreReady = await this.#refill();
    await this.#provider.saveProblem(this.#parts.db, this.#parts.clock());
    return moreAreDue || moreAreReady ? 0 : POLL_INTERVAL;
  }

  /** Waits for the sends that it has claimed, and records them. */
  async finish(): Promise<void> {
    await this.#sends.idle();
    await this.#recorder.finish();
    await this.#provider.saveProblem(this.#parts.db, this.#parts.clock());
  }

  #record(results: Result[]): void {
    this.#recorder.add(results, this.#sends.slotsTaken);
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
    let room = this.#sends.room(now);
    // Failing endpoints take turns at their share, or the oldest would keep it from the others.
    if (this.#lastFailing > 0 && room.slots > 0 && room.failingSlots > 0) {
      await this.#claim(room, this.#lastFailing, now);
      room = this.#sends.room(now);
    }
    if (room.slots <= 0) return false;

    const round = room.usualCap > 1 ? "usual" : "reserved";
    const afterEndpoint = this.#lastEndpoint[round];
    if (this.#lastFailing > 0) room.failingSlots = 0;
    this.#lastEndpoint[round] = lastIfFull(await this.#claim(room, afterEndpoint, now), room.slots);
    return this.#lastEndpoint[round] > 0 || afterEndpoint > 0;
  }

  async #claim(room: Room, afterEndpoint: number, now: Date): Promise<Send[]> {
    const { db, channel } = this.#parts;
    const sends = await claimReady(db, {
      ...room,
      channel: channel.name,
      leaseMs: channel.timeoutMs + LEASE_MARGIN,
      afterEndpoint,
      retriesFirst: this.#retriesFirst,
    });
    if (sends.length > 0) this.#retriesFirst = !this.#retriesFirst;
    const healthy = sends.filter(([claim]) => !claim.failing);
    const failing = sends.filter(([claim]) => claim.failing);
    if (room.failingSlots > 0) this.#lastFailing = lastIfFull(failing, room.failingSlots);
    for (const send of await this.#sendable([...healthy, ...failing], now)) {
      this.#sends.add(send, now);
    }
    return sends;
  }

  /** Sets aside the claims that must not be attempted now, and returns the rest. */
  async #sendable(sends: Send[], now: Date): Promise<Send<Sendable>[]> {
    const { db, channel, caps } = this.#parts;
    const results: Result[] = [];
    const attempted: Sendable[] = [];
    for (const claim of sends.flat()) {
      const step = stepInsteadOfAttempt(claim, now);
      if (step) results.push({ claim, step });
      else attempted.push(claim as Sendable);
    }
    const held = caps ? await holdBack({ db, channel: channel.name, caps }, attempted, now) : [];
    const setAside = results.concat(held);
    if (setAside.length === 0) return sends as Send<Sendable>[];

    this.#record(setAside);
    const claims = new Set(setAside.map(({ claim }) => claim));
    return sends
      .map((send) => send.filter((claim) => !claims.has(claim)))
      .filter((send): send is Send<Sendable> => send.length > 0);
  }
}

/** The endpoint to go on after, if the claim ran out of slots. Otherwise 0, to start over. */
function lastIfFull(sends: Send[], slots: number): number {
  const taken = sends.reduce((sum, send) => sum + slotsOf(send), 0);
  return taken < slots ? 0 : Math.max(...sends.map(([claim]) => claim.endpointId));
}
