import type { Db } from "../../../platform/database/database.ts";
import type { Job } from "../../../platform/loop.ts";
import { readEvents, readSummaries } from "./history.ts";
import { sendingOrder, framesOf, type TopicFrame, type Topic } from "./topics.ts";

export type Listener = (frame: TopicFrame) => void;

const POLL_INTERVAL = 500;
const PAGE = 1000;
/** A burst for a large audience goes out over several runs, so that requests get their turn. */
const SENDS_PER_RUN = 20_000;

/** Tails the events for this process, and hands each frame to the listeners of its topic. */
export class Feed implements Job {
  readonly name = "websocket feed";
  readonly #db: Db;
  readonly #followed = new Map<string, { topic: Topic; listeners: Set<Listener> }>();
  #position = 0;
  #wake: (() => void) | undefined;

  constructor(db: Db) {
    this.#db = db;
  }

  /** Listeners have been offered every event up to this `seq`, and none past it. */
  get position(): number {
    return this.#position;
  }

  attach(wake: () => void): void {
    this.#wake = wake;
  }

  wake(): void {
    this.#wake?.();
  }

  /** The listener must already have every event up to `through`, which is `position` or later. */
  join(listener: Listener, topics: Topic[], through: number): void {
    if (this.#followed.size === 0) {
      this.#advance(through);
      this.wake();
    }
    for (const topic of topics) {
      const entry = this.#followed.get(topic.key) ?? { topic, listeners: new Set<Listener>() };
      this.#followed.set(topic.key, entry);
      entry.listeners.add(listener);
    }
  }

  leave(listener: Listener, topics: Topic[]): void {
    for (const { key } of topics) {
      const listeners = this.#followed.get(key)?.listeners;
      listeners?.delete(listener);
      if (listeners?.size === 0) this.#followed.delete(key);
    }
  }

  async runOnce(): Promise<number> {
    if (this.#followed.size === 0) return POLL_INTERVAL;
    const after = this.#position;
    const { rows, through, more } = await readSummaries(this.#db, after, PAGE);
    if (rows.length === 0) return POLL_INTERVAL;

    const recipients = new Set(rows.map(({ recipient }) => recipient));
    const read = new Set<string>();
    const frames: TopicFrame[] = [];
    // A topic that gains its first listener during a read needs this page too.
    for (;;) {
      const topics = [...this.#followed.values()]
        .map(({ topic }) => topic)
        .filter(({ key, recipient }) => recipients.has(recipient) && !read.has(key));
      if (topics.length === 0) break;
      for (const { key } of topics) read.add(key);
      const events = await readEvents(this.#db, topics, { after, through, limit: PAGE + 1 });
      frames.push(...(await framesOf(topics, events.rows)));
    }

    const reached = this.#fanOut(frames.sort(sendingOrder)) ?? through;
    this.#advance(reached);
    return more || reached < through ? 0 : POLL_INTERVAL;
  }

  /** Returns the `seq` that it stopped at, if it stopped early. */
  #fanOut(frames: TopicFrame[]): number | undefined {
    let sends = 0;
    let previous: TopicFrame | undefined;
    for (const next of frames) {
      if (sends >= SENDS_PER_RUN && next.eventKey !== previous?.eventKey) return next.seq - 1;
      for (const listener of this.#followed.get(next.topicKey)?.listeners ?? []) {
        listener(next);
        sends += 1;
      }
      previous = next;
    }
    return undefined;
  }

  #advance(seq: number): void {
    this.#position = Math.max(this.#position, seq);
  }
}
