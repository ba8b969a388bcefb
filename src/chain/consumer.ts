import { type Clock, MINUTE, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import type { Job } from "../platform/loop.ts";
import { messageOf } from "../platform/operator-error.ts";
import type { ChainEvent } from "./chain-event.ts";
import { appendPage, FOLLOWER, type LogEntry, pageAfter, pruneLog } from "./chain-log.ts";
import { isFreeFor, leaseFor, NO_LEASE, RENEW_EVERY, STANDBY_WAIT } from "./lease.ts";
import { RpcError } from "./rpc-errors.ts";
import type { Rpc } from "./rpc.ts";
import { asText } from "./sc-fields.ts";
import {
  CannotHandle,
  forgetSetAside,
  heldKeys,
  type SetAside,
  setAside,
  setAsideAfter,
} from "./set-aside.ts";
import { publicReason } from "./status.ts";

export type { LogEntry } from "./chain-log.ts";
export { CannotHandle, readEach, readFor } from "./set-aside.ts";

/** What a product supplies to act on a source's events. Pages without its events skip it. */
export interface Consumer<Event = unknown, Page = unknown, Entry extends LogEntry = ChainEvent> {
  name: string;
  /** The name of the source that its events come from. */
  source: string;
  /** The consumer whose derived log it reads, in place of the raw events. */
  after?: string;
  /** Returns undefined for an event of no interest, and throws for a malformed one. */
  decode(entry: Entry): Event | undefined;
  /** What the event is about, such as "invoice 7". Events that share a key stay in order. */
  keysOf?(event: Event): string[];
  /**
   * Reads from the chain, outside any transaction, once the previous page has committed. If it
   * throws `CannotHandle`, it is called again without the events of those keys.
   */
  prepare(events: Event[], signal: AbortSignal): Promise<Page>;
  /**
   * Commits with the cursor. It must ignore what it already has, and take older events late. The
   * entries that it returns become a page of its derived log.
   */
  store(tx: Db, page: Page): Promise<LogEntry[] | undefined> | Promise<void>;
  /** For `reindex --new-contract`: puts away what came from `previousId`, and says so in a sentence. */
  retire?(tx: Db, previousId: string): Promise<string>;
}

export type AnyConsumer = Consumer<unknown, unknown, LogEntry>;

interface ConsumerJobOptions {
  db: Db;
  rpc: Rpc;
  clock: Clock;
  log: Log;
  pageSize: number;
  holder: string;
  onNewPage(): void;
}

interface Decoded {
  events: { entry: LogEntry; event: unknown }[];
  undecoded: SetAside[];
}

type DecodedPage = Decoded & { page: number };

/** What one commit stores. */
interface Batch {
  prepared?: { page: unknown };
  aside: SetAside[];
}

/** The keys whose events are set aside, each with the reason. */
type Held = Map<string, string>;

/** What the job knows while it has the lease. Without it, the next run starts from the row. */
interface State {
  cursor: number;
  version: number;
  held: Held;
  /** The page after the cursor, if that was read ahead. */
  next?: Promise<DecodedPage | undefined>;
  renewedAt: number;
  lastError: string | null;
}

/** A new page wakes the job. This is for a notice that gets lost. */
const POLL_INTERVAL = SECOND;
const FIRST_RETRY = SECOND;
const LONGEST_RETRY = MINUTE;
/** For this long a page waits whole while no node answers. Then the failing reads are set aside. */
const OUTAGE_PATIENCE = MINUTE;

/** Gives one consumer the pages of its log, one commit a page, and retries what it set aside. */
export class ConsumerJob implements Job {
  readonly name: string;
  wake: (() => void) | undefined;
  readonly #consumer: AnyConsumer;
  readonly #options: ConsumerJobOptions;
  readonly #owner: { stream: string; consumer: string };
  readonly #reads: string;
  #state: State | undefined;
  #retry = { at: 0, wait: FIRST_RETRY };
  /** Only another release can decode more, so those events are tried once for each start. */
  #triedUndecoded = false;
  #outageSince: number | undefined;

  constructor(consumer: AnyConsumer, options: ConsumerJobOptions) {
    this.name = `${consumer.name} consumer`;
    this.#consumer = consumer;
    this.#options = options;
    this.#owner = { stream: consumer.source, consumer: consumer.name };
    this.#reads = consumer.after ?? FOLLOWER;
  }

  attach(wake: () => void): void {
    this.wake = wake;
  }

  async runOnce(signal: AbortSignal): Promise<number> {
    const state = (this.#state ??= await this.#takeLease());
    if (!state) return STANDBY_WAIT;
    try {
      await this.#retryIfDue(state, signal);
      const hadPage = this.#state && (await this.#consumePage(state, signal));
      await this.#renew(state, null);
      return hadPage || !this.#state ? 0 : POLL_INTERVAL;
    } catch (error) {
      state.next = undefined;
      // If the database is what failed, the first error is the one worth logging.
      if (!signal.aborted) await this.#renew(state, publicReason(error)).catch(() => undefined);
      throw error;
    }
  }

  async finish(): Promise<void> {
    const { db, holder } = this.#options;
    await this.#state?.next;
    this.#state = undefined;
    await this.#update(db).set(NO_LEASE).where("leaseHolder", "=", holder).execute();
  }

  async #takeLease(): Promise<State | undefined> {
    const row = await this.#lease({});
    if (!row) return undefined;
    return { ...row, renewedAt: this.#now(), held: await heldKeys(this.#options.db, this.#owner) };
  }

  async #renew(state: State, lastError: string | null): Promise<void> {
    if (this.#now() - state.renewedAt < RENEW_EVERY && lastError === state.lastError) return;
    const row = await this.#lease({ lastError });
    if (row?.version !== state.version) this.#state = undefined;
    state.renewedAt = this.#now();
    state.lastError = lastError;
  }

  #lease(report: { lastError?: string | null }) {
    const { db, holder } = this.#options;
    return this.#update(db)
      .set({ ...report, ...leaseFor(holder) })
      .where(isFreeFor(holder))
      .returning(["cursor", "version", "lastError"])
      .executeTakeFirst();
  }

  /** Returns whether there was a page. */
  async #consumePage(state: State, signal: AbortSignal): Promise<boolean> {
    const page = (await state.next) ?? (await this.#read(state.cursor));
    state.next = undefined;
    if (!page) return false;
    const held = new Map(state.held);
    const batch = await this.#prepare(page, held, signal);
    // Read now, the next page is decoded while the database is busy with this one.
    state.next = this.#read(page.page).catch(() => undefined);
    const prune = (tx: Db) => pruneLog(tx, this.#owner.stream, this.#reads);
    if (!(await this.#commit(state, page.page, batch, prune))) return true;

    const [first] = batch.aside;
    if (first) {
      const { entry, keys, reason } = first;
      const details = { ...this.#owner, count: batch.aside.length, id: entry.id, keys, reason };
      this.#options.log.warn(details, "set events aside, to try them again later");
    }
    if (held.size > state.held.size) this.#retryAfter(FIRST_RETRY);
    state.held = held;
    return true;
  }

  async #retryIfDue(state: State, signal: AbortSignal): Promise<void> {
    const { db, log, pageSize: limit } = this.#options;
    const undecodedToo = !this.#triedUndecoded;
    if (this.#now() < this.#retry.at || (state.held.size === 0 && !undecodedToo)) return;
    const held: Held = new Map();
    try {
      for (let id = ""; ;) {
        const entries = await setAsideAfter(db, this.#owner, { id, limit, undecodedToo });
        const last = entries.at(-1);
        if (!last) break;
        id = last.id;
        const batch = await this.#prepare(this.#decode(entries), held, signal);
        const left = new Set(batch.aside.map(({ entry }) => entry));
        const done = entries.filter((entry) => !left.has(entry)).map((entry) => entry.id);
        const forget = (tx: Db) => forgetSetAside(tx, this.#owner, done);
        if (!(await this.#commit(state, state.cursor, batch, forget))) return;
        // If a later batch fails, new pages must still wait behind these.
        for (const [key, reason] of held) state.held.set(key, reason);
        if (done.length > 0)
          log.info({ ...this.#owner, count: done.length }, "handled events that were set aside");
      }
      state.held = held;
      this.#triedUndecoded = true;
    } finally {
      this.#retryAfter(Math.min(this.#retry.wait * 2, LONGEST_RETRY));
    }
  }

  #retryAfter(wait: number): void {
    this.#retry = { at: this.#now() + wait, wait };
  }

  async #read(after: number): Promise<DecodedPage | undefined> {
    const place = { stream: this.#owner.stream, producer: this.#reads, page: after };
    const found = await pageAfter(this.#options.db, place);
    return found && { page: found.page, ...this.#decode(found.entries) };
  }

  #decode(entries: LogEntry[]): Decoded {
    const decoded: Decoded = { events: [], undecoded: [] };
    for (const entry of entries) {
      try {
        const event = this.#consumer.decode(entry);
        if (event !== undefined) decoded.events.push({ entry, event });
      } catch (error) {
        decoded.undecoded.push({ entry, reason: messageOf(error) });
      }
    }
    return decoded;
  }

  /** Prepares what can be handled, and adds the keys of the rest to `held`. */
  async #prepare({ events, undecoded }: Decoded, held: Held, signal: AbortSignal): Promise<Batch> {
    // The follower that read these events may run in another process.
    this.#options.rpc.requireLedger(events.at(-1)?.entry.ledger ?? 0);
    const failed = new Map(held);
    let { ready, waiting } = this.#holdBack(events, failed);
    let prepared: Batch["prepared"];
    while (ready.length > 0 && !prepared) {
      try {
        prepared = { page: await this.#consumer.prepare(ready, signal) };
        this.#outageSince = undefined;
      } catch (error) {
        if (!(error instanceof CannotHandle)) throw error;
        if (signal.aborted || this.#waitsOut(error)) throw error.cause;
        this.#options.log.warn({ ...this.#owner, keys: error.keys.slice(0, 10) }, error.message);
        // Health shows the reason to anyone, and only RPC's errors are worded with that in mind.
        const reason = error.cause instanceof RpcError ? error.message : "The log has the reason.";
        for (const key of error.keys) failed.set(asText(key, "key"), reason);
        const before = ready.length;
        ({ ready, waiting } = this.#holdBack(events, failed));
        if (ready.length === before) throw error.cause;
      }
    }
    for (const { keys = [], reason } of waiting) for (const key of keys) held.set(key, reason);
    return { prepared, aside: [...undecoded, ...waiting] };
  }

  #waitsOut({ isOutage }: CannotHandle): boolean {
    return isOutage && this.#now() - (this.#outageSince ??= this.#now()) < OUTAGE_PATIENCE;
  }

  /** An event that waits holds back its other keys too, from there on. */
  #holdBack(events: Decoded["events"], failed: Held): { ready: unknown[]; waiting: SetAside[] } {
    if (failed.size === 0) return { ready: events.map(({ event }) => event), waiting: [] };
    const held = new Map(failed);
    const ready: unknown[] = [];
    const waiting: SetAside[] = [];
    for (const { entry, event } of events) {
      const keys = (this.#consumer.keysOf?.(event) ?? []).map((key) => asText(key, "key"));
      const [reason] = keys.flatMap((key) => held.get(key) ?? []);
      if (reason === undefined) {
        ready.push(event);
      } else {
        waiting.push({ entry, keys, reason });
        for (const key of keys) held.set(key, reason);
      }
    }
    return { ready, waiting };
  }

  /** Returns false, having stored nothing, if another process has committed meanwhile. */
  async #commit(
    state: State,
    cursor: number,
    { prepared, aside }: Batch,
    cleanUp: (tx: Db) => Promise<void>,
  ): Promise<boolean> {
    const { db, log } = this.#options;
    const { stream, consumer } = this.#owner;
    const version = state.version + 1;
    const committed = await db.transaction().execute(async (tx) => {
      const { numUpdatedRows } = await this.#update(tx)
        .set({ cursor, version })
        .where("version", "=", state.version)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) return undefined;
      await cleanUp(tx);
      const dropped = await setAside(tx, this.#owner, aside);
      // As late as can be: publishing takes a lock that every other publisher then waits for.
      const derived = (prepared && (await this.#consumer.store(tx, prepared.page))) ?? [];
      if (derived.length > 0)
        await appendPage(tx, { stream, producer: consumer, page: version }, derived);
      return { dropped, hasAppended: derived.length > 0 };
    });
    if (!committed) {
      this.#state = undefined;
      return false;
    }
    state.cursor = cursor;
    state.version = version;
    if (committed.hasAppended) this.#options.onNewPage();
    if (committed.dropped > 0) {
      log.error(
        { ...this.#owner, count: committed.dropped },
        "too many events do not decode to keep these",
      );
    }
    return true;
  }

  #update(db: Db) {
    const { stream, consumer: name } = this.#owner;
    return db.updateTable("chainConsumers").where((row) => row.and({ stream, name }));
  }

  #now(): number {
    return this.#options.clock().getTime();
  }
}
