import { type Clock, MINUTE, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import type { Job } from "../platform/loop.ts";
import type { ChainEvent } from "./chain-event.ts";
import { type EventPage, EventSource, type Gap } from "./event-source.ts";
import type { Restart } from "./rewind.ts";
import type { Rpc } from "./rpc.ts";
import { progressReport, publicReason } from "./status.ts";
import { LEASE, type Report, Stream } from "./stream.ts";
import {
  decodeAll,
  type Decoded,
  forgetUndecoded,
  keepUndecoded,
  undecodedAfter,
} from "./undecoded.ts";

export { checkContract } from "./stream.ts";

/** What a product supplies to have a contract followed. Pages without its events skip it. */
export interface Indexer<Event, Page> {
  name: string;
  contractId: string;
  /** Answers undefined for an event of no interest, and throws for a malformed one. */
  decode(event: ChainEvent): Event | undefined;
  /**
   * Reads from the chain, outside any transaction, once the previous page has committed. `newGap`
   * lies just before the events, and is not stored until they are.
   */
  prepare(events: Event[], signal: AbortSignal, newGap?: Gap): Promise<Page>;
  /** Commits with the cursor. It must ignore what it already has, and take older events late. */
  store(tx: Db, page: Page): Promise<void>;
}

export interface FollowerOptions<Event, Page> {
  db: Db;
  rpc: Rpc;
  clock: Clock;
  log: Log;
  indexer: Indexer<Event, Page>;
  passphrase: string;
  startLedger: number;
  pageSize: number;
  pollIntervalMs: number;
}

interface DecodedPage<Event> extends Omit<EventPage, "events">, Decoded<Event> {
  /** The page after it, once that has been asked for. */
  next?: Promise<DecodedPage<Event>>;
}

/** What a follower knows while it holds the lease. Dropping it means starting from the row again. */
interface Turn<Event> {
  savedCursor: string | null;
  savedAt: number;
  /** Ahead of the saved one while the contract is quiet. */
  cursor: string | null;
  nextPage?: Promise<DecodedPage<Event>>;
  renewedAt: number;
  /** The `lastError` that this turn wrote, if it has reported yet. */
  reported?: string | null;
}

const RENEW_EVERY = LEASE / 3;
const SAVE_IDLE_CURSOR_EVERY = MINUTE;
const STANDBY_WAIT = SECOND;

export class Follower<Event, Page> implements Job {
  readonly name: string;
  readonly #options: FollowerOptions<Event, Page>;
  readonly #source: EventSource;
  readonly #stream: Stream;
  #isOpen = false;
  #isStalled = false;
  #turn: Turn<Event> | undefined;
  /** The last undecoded event that this start has tried again, until none is left. */
  #replayedTo: string | undefined = "";

  constructor(options: FollowerOptions<Event, Page>) {
    const { rpc, clock, indexer, passphrase, startLedger, pageSize } = options;
    const { contractId } = indexer;
    rpc.requireNetwork(passphrase);
    this.name = `${indexer.name} follower`;
    this.#options = options;
    this.#source = new EventSource({ rpc, clock, contractId, startLedger, pageSize });
    this.#stream = new Stream(indexer, clock);
  }

  async runOnce(signal: AbortSignal): Promise<number> {
    const startedAt = performance.now();
    const turn = (this.#turn ??= await this.#takeTurn());
    if (!turn) return STANDBY_WAIT;
    try {
      if ((await this.#replay(turn, signal)) || (await this.#follow(turn, signal))) return 0;
      return Math.max(0, this.#options.pollIntervalMs - (performance.now() - startedAt));
    } catch (error) {
      turn.nextPage = undefined;
      // If the database is what failed, the first error is the one worth logging.
      const report = { lastError: publicReason(error) };
      if (!signal.aborted) await this.#renew(turn, report).catch(() => undefined);
      throw error;
    }
  }

  /** Makes this the follower of the stream, from an earlier place. Call it before the first run. */
  async rewind(tx: Db, restart: Restart): Promise<void> {
    await this.#stream.open(tx);
    await this.#stream.rewind(tx, restart);
  }

  async finish(): Promise<void> {
    this.#turn = undefined;
    await this.#stream.release(this.#options.db);
  }

  async #takeTurn(): Promise<Turn<Event> | undefined> {
    const { db } = this.#options;
    if (!this.#isOpen) await this.#stream.open(db);
    this.#isOpen = true;
    const now = this.#now();
    const row = await this.#stream.lease(db);
    return row && { savedCursor: row.cursor, savedAt: now, cursor: row.cursor, renewedAt: now };
  }

  /** Writes only when the lease is due or the health has changed, so most polls write nothing. */
  async #renew(turn: Turn<Event>, report: Report): Promise<void> {
    const now = this.#now();
    if (now - turn.renewedAt < RENEW_EVERY && report.lastError === turn.reported) return;
    const row = await this.#stream.lease(this.#options.db, report);
    if (row?.cursor !== turn.savedCursor) this.#turn = undefined;
    turn.renewedAt = now;
    turn.reported = report.lastError;
  }

  /** Handles one page, and answers whether there is more to do at once. */
  async #follow(turn: Turn<Event>, signal: AbortSignal): Promise<boolean> {
    const page = await (turn.nextPage ?? this.#fetch(turn.cursor, signal));
    // The page that ends a catch-up counts, or health would go on showing the follower as behind.
    const isCatchingUp = page.hasMore || turn.nextPage !== undefined;
    this.#fetchAfter(page, signal);
    turn.nextPage = page.next;

    this.#logStall(page.stall);
    const report = {
      ...progressReport(page, this.#options.clock()),
      lastError: page.stall ?? null,
    };
    const mustSave = isCatchingUp || this.#isWorthSaving(turn, page);
    if (mustSave && !(await this.#save(turn, page, report, signal))) {
      this.#turn = undefined;
      return true;
    }
    turn.cursor = page.cursor;
    await this.#renew(turn, report);
    return page.hasMore;
  }

  #logStall(reason: string | undefined): void {
    const { log, indexer } = this.#options;
    if (reason && !this.#isStalled) log.warn({ stream: indexer.name, reason }, "RPC stands still");
    this.#isStalled = reason !== undefined;
  }

  async #fetch(cursor: string | null, signal: AbortSignal): Promise<DecodedPage<Event>> {
    const page = await this.#source.pageAfter(cursor, signal);
    return { ...page, ...decodeAll(this.#options.indexer, page.events) };
  }

  #fetchAfter(page: DecodedPage<Event>, signal: AbortSignal): void {
    if (page.hasMore) page.next ??= this.#fetch(page.cursor, signal);
    // Its failure surfaces when a later run awaits it, unless an earlier page fails first.
    page.next?.catch(() => undefined);
  }

  #isWorthSaving({ savedCursor, savedAt }: Turn<Event>, page: DecodedPage<Event>): boolean {
    if (page.events.length > 0 || page.undecoded.length > 0 || page.gap) return true;
    if (savedCursor === null) return true;
    return page.cursor !== savedCursor && this.#now() - savedAt >= SAVE_IDLE_CURSOR_EVERY;
  }

  /** Answers false, having stored nothing, if someone else has moved the cursor. */
  async #save(
    turn: Turn<Event>,
    { events, undecoded, gap, cursor }: DecodedPage<Event>,
    report: Report,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { indexer, log } = this.#options;
    const saved = await this.#commit({ events, gap }, signal, async (tx) => {
      if (!(await this.#stream.moveCursor(tx, turn.savedCursor, cursor, report))) return false;
      if (gap) await this.#stream.recordGap(tx, gap);
      await keepUndecoded(tx, indexer.name, undecoded);
      return true;
    });
    if (!saved) return false;

    turn.savedCursor = cursor;
    turn.savedAt = this.#now();
    turn.reported = report.lastError;
    const stream = indexer.name;
    if (gap) log.error({ stream, ...gap }, "RPC no longer has these ledgers; skipped their events");
    const [first] = undecoded;
    if (first) {
      const details = { stream, count: undecoded.length, id: first.event.id, reason: first.reason };
      log.warn(details, "kept events that do not decode; each start tries them again");
    }
    return true;
  }

  /** Tries one batch of the events that an earlier release could not decode, if any are left. */
  async #replay(turn: Turn<Event>, signal: AbortSignal): Promise<boolean> {
    if (this.#replayedTo === undefined) return false;
    const { db, indexer, log, pageSize } = this.#options;
    const kept = await undecodedAfter(db, indexer.name, { id: this.#replayedTo, limit: pageSize });
    const { events, undecoded } = decodeAll(indexer, kept);
    const failed = new Set(undecoded.map(({ event }) => event));
    const ids = kept.filter((event) => !failed.has(event)).map(({ id }) => id);
    if (ids.length > 0) {
      await this.#commit({ events }, signal, async (tx) => {
        await forgetUndecoded(tx, indexer.name, ids);
        return true;
      });
      log.info({ stream: indexer.name, count: ids.length }, "replayed events that now decode");
    }
    this.#replayedTo = kept.at(-1)?.id;
    await this.#renew(turn, { lastError: turn.reported });
    return kept.length > 0;
  }

  /** `store` comes last: publishing takes a lock that every other publisher then waits for. */
  async #commit(
    { events, gap }: { events: Event[]; gap?: Gap },
    signal: AbortSignal,
    begin: (tx: Db) => Promise<boolean>,
  ): Promise<boolean> {
    const { db, indexer } = this.#options;
    if (events.length === 0) return db.transaction().execute(begin);
    const page = await indexer.prepare(events, signal, gap);
    // Asked for now, the page after next is parsed while the database is busy, not while it waits.
    this.#turn?.nextPage?.then((next) => this.#fetchAfter(next, signal)).catch(() => undefined);
    return db.transaction().execute(async (tx) => {
      if (!(await begin(tx))) return false;
      await indexer.store(tx, page);
      return true;
    });
  }

  #now(): number {
    return this.#options.clock().getTime();
  }
}
