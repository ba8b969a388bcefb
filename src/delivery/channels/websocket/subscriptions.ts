import { setImmediate as nextTurn } from "node:timers/promises";
import type { LimitFunction } from "p-limit";
import type { Db } from "../../../platform/database/database.ts";
import type { Feed, Listener } from "./feed.ts";
import { readEvents } from "./history.ts";
import { sendingOrder, showEvents, type NamedTopic, type Shown } from "./topics.ts";

export interface Reading {
  db: Db;
  feed: Feed;
  /** Runs the queries that clients cause, a few at a time. */
  inTurn: LimitFunction;
}

export interface Outlet {
  readonly isOpen: boolean;
  send(frame: Buffer): void;
  /** Resolves once the frame has left the process, or the socket has closed. */
  sendAndWait(frame: Buffer): Promise<void>;
}

/** The client has had this topic's events with a `seq` above `since` and up to `through`. */
interface Subscription extends NamedTopic {
  since: number;
  through: number;
}

const REPLAY_PAGE = 200;

/**
 * What one client follows. It either listens to the feed or reads the table by itself, never both,
 * and changes over only where the two meet. So it gets each event once, in order.
 */
export class Subscriptions {
  readonly #reading: Reading;
  readonly #outlet: Outlet;
  readonly #byKey = new Map<string, Subscription>();
  #lastEventKey: string | undefined;

  constructor(reading: Reading, outlet: Outlet) {
    this.#reading = reading;
    this.#outlet = outlet;
  }

  get topics(): NamedTopic[] {
    return [...this.#byKey.values()];
  }

  has({ key }: NamedTopic): boolean {
    return this.#byKey.has(key);
  }

  /** Follows `topics` from `since`. Answers how many events it sent on its way to the feed. */
  async add(topics: NamedTopic[], since: number, newest: number): Promise<number> {
    const { feed } = this.#reading;
    feed.leave(this.#listener, this.topics);
    this.#advance(feed.position);
    for (const topic of topics) this.#byKey.set(topic.key, { ...topic, since, through: since });

    let sent = 0;
    while (this.#outlet.isOpen) {
      const through = Math.min(...[...this.#byKey.values()].map((each) => each.through));
      if (through >= Math.max(feed.position, newest)) {
        feed.join(this.#listener, this.topics, through);
        break;
      }
      sent += await this.#replayPage(through, newest);
    }
    return sent;
  }

  remove(topics: NamedTopic[]): void {
    this.#reading.feed.leave(this.#listener, topics);
    for (const { key } of topics) this.#byKey.delete(key);
  }

  readonly #listener: Listener = (shown) => {
    if (!this.#isDue(shown) || shown.eventKey === this.#lastEventKey) return;
    this.#lastEventKey = shown.eventKey;
    this.#outlet.send(shown.frame);
  };

  async #replayPage(after: number, newest: number): Promise<number> {
    const { db, feed, inTurn } = this.#reading;
    const { topics } = this;
    const { shown, through } = await inTurn(async () => {
      const range = { after, through: Math.max(feed.position, newest) };
      const page = await readEvents(db, topics, { ...range, limit: REPLAY_PAGE + topics.length });
      return { shown: await showEvents(topics, page.rows), through: page.through };
    });

    const had = new Set(shown.filter((each) => this.#wasSent(each)).map((each) => each.eventKey));
    let sent = 0;
    for (const each of shown.sort(sendingOrder)) {
      if (!this.#isDue(each) || had.has(each.eventKey)) continue;
      had.add(each.eventKey);
      await this.#outlet.sendAndWait(each.frame);
      sent += 1;
    }
    this.#advance(through);
    // Neither the embedded database nor a fast reader ever yields to the event loop.
    await nextTurn();
    return sent;
  }

  #isDue({ topicKey, seq }: Shown): boolean {
    return seq > (this.#byKey.get(topicKey)?.through ?? Infinity);
  }

  #wasSent(shown: Shown): boolean {
    return shown.seq > (this.#byKey.get(shown.topicKey)?.since ?? Infinity) && !this.#isDue(shown);
  }

  #advance(seq: number): void {
    for (const each of this.#byKey.values()) each.through = Math.max(each.through, seq);
  }
}
