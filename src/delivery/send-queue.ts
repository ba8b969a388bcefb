import { createHash } from "node:crypto";
import { SECOND, type Clock } from "../platform/clock.ts";
import { batchOf, type Channel, type Content } from "./channel.ts";
import { AdaptiveConcurrency, takeSpareConnections } from "./concurrency.ts";
import type { Attempt, Sender } from "./sender.ts";
import { slotsOf, type ClaimRequest, type Send, type Sendable } from "./journal/claim.ts";
import { handBack, stepAfterAttempt, type Result, type Step } from "./journal/next-step.ts";
import type { ProviderState } from "./provider-state.ts";

export interface SendQueueParts {
  clock: Clock;
  sender: Sender;
  channel: Channel;
  retrySchedule: (product: string) => readonly number[];
}

export type Room = Pick<
  ClaimRequest,
  "slots" | "failingSlots" | "usualCap" | "failingCap" | "caps"
>;

/** The sends that this process has claimed for one endpoint. */
interface EndpointQueue {
  waiting: { send: Send<Sendable>; claimedAt: Date }[];
  inFlight: number;
  concurrency: AdaptiveConcurrency;
  isBatched: boolean;
  lastClaimAt: Date;
}

/** After a longer wait, a send might outlast its lease, and another worker would repeat it. */
const START_WITHIN = 15 * SECOND;
/** A larger claim would hold up the event loop. */
const LARGEST_CLAIM = 512;
/** The last slots go out one per endpoint, so a few endpoints that begin to hang cannot take all. */
const RESERVED_SHARE = 1 / 4;
/** What endpoints that are known to be failing may hold between them. */
const FAILING_SHARE = 1 / 4;
const FAILING_CAP = 2;
const USUAL_CAP = 32;
/** With more endpoints than this at work, slots go further if each leases only a few. */
const CROWDED_ABOVE = 128;
const CROWDED_CAP = 4;
/** With fewer requests in flight, an endpoint gets its share of these without earning it. */
const QUIET_BELOW = 128;
const MOST_FAIR_SHARE = 8;
const FORGET_IDLE_AFTER = 30 * SECOND;

/**
 * Shares a channel's slots between endpoints, and turns each claim into exactly one result: by an
 * attempt, unless it has become too late for one.
 */
export class SendQueue {
  readonly #parts: SendQueueParts;
  readonly #provider: ProviderState;
  readonly #onResults: (results: Result[]) => void;
  readonly #queues = new Map<number, EndpointQueue>();
  readonly #whenIdle: (() => void)[] = [];
  #inFlight = 0;
  /** How many endpoints had a request in flight at the last claim, and at least one. */
  #atWork = 1;
  /** The requests in flight that every endpoint may have while many are at work. */
  #fairShare = 1;
  #slots = 0;
  #failingSlots = 0;

  constructor(
    parts: SendQueueParts,
    provider: ProviderState,
    onResults: (results: Result[]) => void,
  ) {
    this.#parts = parts;
    this.#provider = provider;
    this.#onResults = onResults;
  }

  /** The slots of sends that have no result yet. */
  get slotsTaken(): number {
    return this.#slots;
  }

  /** What the next claim may take. */
  room(now: Date): Room {
    const { slots, slotsPerEndpoint } = this.#parts.channel;
    const unreserved = Math.ceil(slots * (1 - RESERVED_SHARE)) - this.#slots;
    const atWork = [...this.#queues.values()].filter(({ inFlight }) => inFlight > 0);
    this.#atWork = Math.max(atWork.length, 1);
    this.#adjustFairShare();
    const leastCap = this.#atWork > CROWDED_ABOVE ? CROWDED_CAP : USUAL_CAP;
    const usualCap = unreserved > 0 ? (slotsPerEndpoint ?? leastCap) : 1;
    const caps: Room["caps"] = {};
    for (const [id, { waiting, inFlight, concurrency, isBatched, lastClaimAt }] of this.#queues) {
      const earned = Math.min(concurrency.leases, Math.ceil(slots * RESERVED_SHARE));
      const cap = slotsPerEndpoint ?? Math.max(earned, isBatched ? 1 : leastCap);
      const isStale = now.getTime() - lastClaimAt.getTime() > FORGET_IDLE_AFTER;
      if (isStale && waiting.length + inFlight === 0) this.#queues.delete(id);
      // One large refill later costs the database less than many small ones.
      else if (waiting.length > cap / 2 || inFlight >= cap) caps[id] = 0;
      else if (unreserved > 0 && (isBatched || cap !== usualCap)) caps[id] = cap;
    }
    return {
      slots: Math.min(unreserved > 0 ? unreserved : slots - this.#slots, LARGEST_CLAIM),
      failingSlots: Math.ceil(slots * FAILING_SHARE) - this.#failingSlots,
      usualCap,
      failingCap: FAILING_CAP,
      caps,
    };
  }

  add(send: Send<Sendable>, claimedAt: Date): void {
    const [{ endpointId, batchSeq }] = send;
    const queue = this.#queues.get(endpointId) ?? {
      waiting: [],
      inFlight: 0,
      concurrency: new AdaptiveConcurrency(),
      isBatched: false,
      lastClaimAt: claimedAt,
    };
    this.#queues.set(endpointId, queue);
    queue.isBatched = batchSeq !== null;
    queue.lastClaimAt = claimedAt;
    queue.waiting.push({ send, claimedAt });
    this.#count(send, 1);
    this.#startNext(queue);
  }

  /** Resolves once every claim has its result. */
  async idle(): Promise<void> {
    if (this.#slots > 0) await new Promise<void>((resolve) => this.#whenIdle.push(resolve));
  }

  #startNext(queue: EndpointQueue): void {
    const { channel, clock } = this.#parts;
    for (;;) {
      const limit = channel.slotsPerEndpoint ?? this.#limitOf(queue);
      const next = queue.inFlight < limit && queue.waiting.shift();
      if (!next) return;

      const now = clock();
      const isLate = now.getTime() - next.claimedAt.getTime() > START_WITHIN;
      const instead = isLate ? handBack(now) : this.#provider.stepInsteadOfSending(now);
      if (instead) this.#end(next.send, instead);
      else void this.#send(queue, next.send, now);
    }
  }

  /** All grow together at first, or the first endpoints to grow would keep the others at one. */
  #adjustFairShare(): void {
    if (this.#atWork * MOST_FAIR_SHARE <= QUIET_BELOW) this.#fairShare = 1;
    else if (this.#fairShare < MOST_FAIR_SHARE && takeSpareConnections(Infinity) > 0) {
      this.#fairShare += 1;
    }
  }

  #limitOf({ concurrency }: EndpointQueue): number {
    const share = Math.min(USUAL_CAP, Math.floor(QUIET_BELOW / this.#atWork));
    return Math.max(concurrency.limit, this.#fairShare, this.#inFlight < QUIET_BELOW ? share : 0);
  }

  async #send(queue: EndpointQueue, send: Send<Sendable>, start: Date): Promise<void> {
    const { sender, channel, retrySchedule, clock } = this.#parts;
    const [first] = send;
    const { destination, product, recipient } = first;
    const content = first.batchSeq === null ? first : batchContent(send);
    queue.inFlight += 1;
    this.#inFlight += 1;
    const to = { ...destination, product, recipient };
    const attempt = await sender.attempt(channel, to, content, start);
    const { verdict, durationMs } = attempt;
    const unfinished = queue.inFlight + queue.waiting.length;
    queue.concurrency.observe(durationMs, verdict.kind === "delivered", unfinished);
    queue.inFlight -= 1;
    this.#inFlight -= 1;

    const now = clock();
    const spared = this.#provider.hear(attempt, now);
    const schedule = retrySchedule(destination.product);
    if (spared) this.#end(send, spared);
    else this.#end(send, stepAfterAttempt(first, verdict, schedule, now), attempt);

    if (verdict.kind === "slow-down" || verdict.kind === "gone") {
      // Their next claim sees what the endpoint has asked for.
      for (const unsent of queue.waiting.splice(0)) this.#end(unsent.send, handBack(now));
    }
    // Not at once, or a channel that fails without any I/O would hold up the event loop.
    if (queue.waiting.length > 0) setImmediate(() => this.#startNext(queue));
  }

  #end(send: Send, step: Step, attempt?: Attempt): void {
    this.#count(send, -1);
    const results = send.map((claim, index): Result => {
      // The claim lives on until its result is recorded, and the payload is most of its size.
      claim.payload = "";
      return { claim, step, attempt, logsEvents: index === 0 ? send.length : 0 };
    });
    this.#onResults(results);
    if (this.#slots === 0) for (const resolve of this.#whenIdle.splice(0)) resolve();
  }

  #count(send: Send, sign: 1 | -1): void {
    this.#slots += sign * slotsOf(send);
    if (send[0].failing) this.#failingSlots += sign * slotsOf(send);
  }
}

/** The id follows from the members, so a retry has the same one and no other batch does. */
function batchContent(members: Send): Content {
  const identity = members.map(({ eventSeq, eventId }) => `${eventSeq} ${eventId}`).join("\n");
  const digest = createHash("sha256").update(identity).digest("hex");
  return batchOf(`batch_${digest.slice(0, 32)}`, members);
}
