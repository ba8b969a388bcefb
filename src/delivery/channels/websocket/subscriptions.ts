import { setImmediate as nextTurn } from "node:timers/promises";
import type { LimitFunction } from "p-limit";
import type { Db } from "../../../platform/database/database.ts";
import type { Connection } from "./connection.ts";
import type { Feed, Listener } from "./feed.ts";
import { readEvents } from "./history.ts";
import { sendingOrder, framesOf, type NamedTopic, type TopicFrame } from "./topics.ts";

export interface SubscriptionContext {
  db: Db;
  feed: Feed;
  /** Runs the queries that clients cause, a few at a time. */
  limitQueries: LimitFunction;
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
  readonly #context: SubscriptionContext;
  readonly #connection: Connection;
  readonly #byKey = new Map<string, Subscription>();
  #lastEventKey: string | undefined;

  constructor(context: SubscriptionContext, connection: Connection) {
    this.#context = context;
    this.#connection = connection;
  }

  get topics(): NamedTopic[] {
    return [...this.#byKey.values()];
  }

  has({ key }: NamedTopic): boolean {
    return this.#byKey.has(key);
  }

  /** Follows `topics` from `since`. Returns how many events it replayed before it joined the feed. */
  async add(topics: NamedTopic[], since: number, newest: number): Promise<number> {
    const { feed } = this.#context;
    feed.leave(this.#listener, this.topics);
    this.#advance(feed.position);
    for (const topic of topics) this.#byKey.set(topic.key, { ...topic, since, through: since });

    let sent = 0;
    while (this.#connection.isOpen) {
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
    this.#context.feed.leave(this.#listener, topics);
    for (const { key } of topics) this.#byKey.delete(key);
  }

  readonly #listener: Listener = (shown) => {
    if (!this.#isDue(shown) || shown.eventKey === this.#lastEventKey) return;
    this.#lastEventKey = shown.eventKey;
    this.#connection.send(shown.frame);
  };

  async #replayPage(after: number, newest: number): Promise<number> {
    const { db, feed, limitQueries } = this.#context;
    const { topics } = this;
    const { shown, through } = await limitQueries(async () => {
      const range = { after, through: Math.max(feed.position, newest) };
      const page = await readEvents(db, topics, { ...range, limit: REPLAY_PAGE + topics.length });
      return { shown: await framesOf(topics, page.rows), through: page.through };
    });

    const had = new Set(shown.filter((each) => this.#wasSent(each)).map((each) => each.eventKey));
    let sent = 0;
    for (const each of shown.sort(sendingOrder)) {
      if (!this.#isDue(each) || had.has(each.eventKey)) continue;
      had.add(each.eventKey);
      await this.#connection.sendAndWait(each.frame);
      sent += 1;
    }
    this.#advance(through);
    // Sending to a fast reader never yields to the event loop.
    await nextTurn();
    return sent;
  }

  #isDue({ topicKey, seq }: TopicFrame): boolean {
    return seq > (this.#byKey.get(topicKey)?.through ?? Infinity);
  }

  #wasSent(shown: TopicFrame): boolean {
    return shown.seq > (this.#byKey.get(shown.topicKey)?.since ?? Infinity) && !this.#isDue(shown);
  }

  #advance(seq: number): void {
    for (const each of this.#byKey.values()) each.through = Math.max(each.through, seq);
  }
}
