import { type Clock, later, MINUTE } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import type { Job } from "../platform/loop.ts";
import { eventId, firstUnreadLedger } from "./chain-event.ts";
import { CONTRACTS_PER_CALL, type EventPage, EventPager } from "./event-pager.ts";
import { RENEW_EVERY, STANDBY_WAIT } from "./lease.ts";
import { Rhythm } from "./rhythm.ts";
import type { Rpc } from "./rpc.ts";
import { LEDGER_INTERVAL, publicReason } from "./status.ts";
import { type Report, type Restart, Stream } from "./stream.ts";

/** Something on the chain whose events are wanted. */
export interface Source {
  name: string;
  contractId: string;
  /** Where a first run begins; 0 is the oldest ledger that the node has. */
  startLedger: number;
}

export interface FollowerOptions {
  db: Db;
  rpc: Rpc;
  clock: Clock;
  log: Log;
  sources: Source[];
  consumers: { name: string; source: string; after?: string }[];
  pageSize: number;
  /** Without it, polling follows the rhythm of ledgers. */
  pollIntervalMs?: number;
  /** Who holds the leases. */
  holder: string;
  onNewPage(): void;
}

interface Followed {
  source: Source;
  stream: Stream;
  pager: EventPager;
  isOpen?: boolean;
  /** Set while this follower has the lease. Without it, the next run starts from the row. */
  state?: State;
  /** The latest poll that included it, which may have been another source's. */
  polled?: Promise<unknown>;
}

interface State {
  savedCursor: string | null;
  savedAt: number;
  /** Ahead of the saved one while the contract is quiet. */
  cursor: string | null;
  hasMore?: boolean;
  isStalled?: boolean;
  renewedAt: number;
  /** The `lastError` in the row, once this follower has written it. */
  reported?: string | null;
}

const SAVE_IDLE_CURSOR_EVERY = MINUTE;

/**
 * Copies the sources' events from RPC to the chain log. Each source has a job, so one that is behind
 * catches up alone. Of those at the head, the first to get there polls for all in one call.
 */
export class Follower {
  readonly jobs: Job[];
  readonly #options: FollowerOptions;
  readonly #followed: Followed[];
  /** In the order of their arrival. */
  readonly #atHead = new Set<Followed>();
  readonly #rhythm = new Rhythm();

  constructor(options: FollowerOptions) {
    this.#options = options;
    this.#followed = options.sources.map((source) => ({
      source,
      stream: new Stream(source, options.clock, options.holder),
      pager: new EventPager(options),
    }));
    this.jobs = this.#followed.map((followed) => ({
      name: `${followed.source.name} follower`,
      runOnce: (signal) => this.#runOnce(followed, signal),
      finish: () => this.#finish(followed),
    }));
  }

  /** Takes every source over, from an earlier place. Call it before the first run. */
  async rewind(tx: Db, restart: Restart): Promise<void> {
    for (const followed of this.#followed) {
      await this.#open(tx, followed);
      await followed.stream.rewind(tx, restart);
    }
  }

  async #runOnce(followed: Followed, signal: AbortSignal): Promise<number> {
    followed.state ??= await this.#takeLease(followed);
    const group = this.#polledBy(followed);
    if (!followed.state || group.length === 0) return STANDBY_WAIT;
    const poll = this.#poll(followed, group, signal);
    for (const member of group) member.polled = poll.catch(() => undefined);
    return poll;
  }

  async #finish(followed: Followed): Promise<void> {
    this.#atHead.delete(followed);
    // A poll under way could renew the lease after its release.
    await followed.polled;
    this.#forget(followed);
    await followed.stream.release(this.#options.db);
  }

  #open(db: Db, { source, stream }: Followed): Promise<void> {
    const consumers = this.#options.consumers.filter((each) => each.source === source.name);
    return stream.open(db, consumers);
  }

  async #takeLease(followed: Followed): Promise<State | undefined> {
    const { db } = this.#options;
    if (!followed.isOpen) await this.#open(db, followed);
    followed.isOpen = true;
    const now = this.#now();
    const row = await followed.stream.lease(db);
    return row && { savedCursor: row.cursor, savedAt: now, cursor: row.cursor, renewedAt: now };
  }

  #forget(followed: Followed): void {
    followed.state = undefined;
    this.#atHead.delete(followed);
  }

  /** The sources that this one's job asks RPC about: none if another's job asks for it. */
  #polledBy(followed: Followed): Followed[] {
    const atHead = [...this.#atHead];
    const place = atHead.indexOf(followed);
    if (place < 0) return [followed];
    return place % CONTRACTS_PER_CALL === 0 ? atHead.slice(place, place + CONTRACTS_PER_CALL) : [];
  }

  /** Reads one page for the group, and returns how long to wait for the next. */
  async #poll(
    { source, pager }: Followed,
    group: Followed[],
    signal: AbortSignal,
  ): Promise<number> {
    const askedAt = this.#now();
    const startedAt = performance.now();
    const [cursor = null] = group.flatMap(({ state }) => state?.cursor ?? []).sort();
    const contractIds = group.map((member) => member.source.contractId);
    try {
      const page = await pager.read({ ...source, contractIds, cursor }, signal);
      for (const member of group) await this.#take(member, page);
      if (page.hasMore || group.some(({ state }) => !state)) return 0;
      const wait =
        this.#options.pollIntervalMs ?? this.#rhythm.waitAfter(page.head.ledger, askedAt);
      return Math.max(1, wait - (performance.now() - startedAt));
    } catch (error) {
      const report = { lastError: publicReason(error) };
      // If the database is what failed, the first error is the one worth logging.
      if (!signal.aborted) await Promise.allSettled(group.map((each) => this.#renew(each, report)));
      throw error;
    }
  }

  async #take(followed: Followed, shared: EventPage): Promise<void> {
    const { db, log, clock } = this.#options;
    const { source, stream, state } = followed;
    if (!state) return;
    const page = partOf(shared, source, state.cursor);
    const { events, cursor, gap, stall, head } = page;
    const report = reportOf(page, clock());
    if (stall && !state.isStalled)
      log.warn({ stream: source.name, reason: stall }, "RPC stands still");
    state.isStalled = stall !== undefined;

    if (this.#isWorthSaving(state, page)) {
      const saved = await db
        .transaction()
        .execute((tx) => stream.advance(tx, state.savedCursor, page, report));
      if (!saved) {
        this.#forget(followed);
        return;
      }
      state.savedCursor = cursor;
      state.savedAt = this.#now();
      state.reported = report.lastError;
      if (events.length > 0) this.#options.onNewPage();
      if (gap) {
        log.error(
          { stream: source.name, ...gap },
          "RPC no longer has these ledgers; skipped their events",
        );
      }
    }
    state.cursor = cursor;
    state.hasMore = page.hasMore;
    await this.#renew(followed, report);
    if (followed.state && firstUnreadLedger(cursor) > head.ledger) this.#atHead.add(followed);
    else this.#atHead.delete(followed);
  }

  #isWorthSaving({ savedCursor, savedAt, hasMore }: State, page: EventPage): boolean {
    if (page.events.length > 0 || page.gap || savedCursor === null) return true;
    // The page that ends a catch-up counts too, or health would go on showing the source as behind.
    if (page.hasMore || hasMore) return true;
    return page.cursor !== savedCursor && this.#now() - savedAt >= SAVE_IDLE_CURSOR_EVERY;
  }

  /** Writes only when the lease is due or the health has changed, so most polls write nothing. */
  async #renew(followed: Followed, report: Report): Promise<void> {
    const { state, stream } = followed;
    const now = this.#now();
    if (!state || (now - state.renewedAt < RENEW_EVERY && report.lastError === state.reported))
      return;
    const row = await stream.lease(this.#options.db, report);
    if (row?.cursor !== state.savedCursor) this.#forget(followed);
    state.renewedAt = now;
    state.reported = report.lastError;
  }

  #now(): number {
    return this.#options.clock().getTime();
  }
}

/** A group's page begins at its earliest cursor, so a member may have had some of it. */
function partOf(page: EventPage, { contractId }: Source, cursor: string | null): EventPage {
  const had = cursor ?? "";
  const fromLedger = Math.max(page.gap?.fromLedger ?? 0, cursor ? firstUnreadLedger(cursor) : 0);
  return {
    ...page,
    events: page.events.filter((event) => event.contractId === contractId && event.id > had),
    cursor: page.cursor > had ? page.cursor : had,
    gap: page.gap && fromLedger <= page.gap.toLedger ? { ...page.gap, fromLedger } : undefined,
  };
}

function reportOf({ cursor, head, stall }: EventPage, now: Date): Report {
  // A full page may end in the middle of a ledger.
  const cursorLedger = firstUnreadLedger(cursor) - 1;
  return {
    cursorLedger,
    cursorClosedAt: later(head.closedAt, (cursorLedger - head.ledger) * LEDGER_INTERVAL),
    headLedger: head.ledger,
    polledAt: now,
    lastError: stall ?? null,
  };
}

/** Asks the nodes from where they can serve the source, at its `startLedger` or as soon after. */
export async function findRestart(
  { rpc, clock }: { rpc: Rpc; clock: Clock },
  { contractId, startLedger }: Source,
  signal: AbortSignal,
): Promise<Restart> {
  const query = { contractIds: [contractId], cursor: null, startLedger };
  const page = await new EventPager({ rpc, clock, pageSize: 1 }).read(query, signal);
  const [first] = page.events;
  return {
    ledger: page.gap ? page.gap.toLedger + 1 : startLedger,
    // As late as can be: the node's oldest ledger moves on, and a cursor behind it makes a gap.
    cursor: first ? eventId(first.ledger, 0, 0, 0) : page.cursor,
  };
}
