import { z } from "zod";
import { type Clock, MINUTE, SECOND } from "../platform/clock.ts";
import { duration } from "../platform/words.ts";
import {
  type ChainEvent,
  chainEventSchema,
  eventIdSchema,
  firstUnreadLedger,
  ledgerOf,
} from "./chain-event.ts";
import { NodeError, OutOfRange, RpcError, TooMuchAsked } from "./rpc-errors.ts";
import { ledgerRange, type Rpc } from "./rpc.ts";

/** RPC takes five filters of five contracts each. */
const CONTRACTS_PER_FILTER = 5;
export const CONTRACTS_PER_CALL = 25;

interface EventPagerOptions {
  rpc: Rpc;
  clock: Clock;
  pageSize: number;
}

interface EventQuery {
  contractIds: string[];
  cursor: string | null;
  /** Where to begin without a cursor; 0 is the oldest ledger that the node has. */
  startLedger: number;
}

/** Ledgers, both included, that left the nodes' history before we read them. */
export interface Gap {
  fromLedger: number;
  toLedger: number;
}

export interface EventPage {
  events: ChainEvent[];
  cursor: string;
  /** The next page can be asked for at once. */
  hasMore: boolean;
  head: { ledger: number; closedAt: Date };
  gap?: Gap;
  /** Why this page stops short of the present, when no node has a later one. Anyone may read it. */
  stall?: string;
}

type Start = { cursor: string } | { startLedger: number };

const replySchema = z.object({
  events: z.array(chainEventSchema),
  cursor: eventIdSchema,
  oldestLedger: z.int32(),
  latestLedger: z.int32(),
  latestLedgerCloseTime: z.coerce.number().int(),
});

type Reply = z.infer<typeof replySchema>;

/** The node answers, but has stopped moving. Its reply serves if no other node has a better one. */
class Stalled extends NodeError {
  readonly reply: Reply;

  constructor(reason: string, reply: Reply) {
    super(reason);
    this.reply = reply;
  }
}

/** How long a silent node is waited for, in case it has the ledgers that the others dropped. */
const PATIENCE_BEFORE_GAP = MINUTE;

/** The oldest ledger moves on every few seconds, so starting exactly there can lose a race. */
const MOST_RESTARTS = 3;

/** When RPC calls itself unhealthy, although it goes on serving its last ledger. */
const HEAD_STALLED_AFTER = 30 * SECOND;

/** Reads contracts' events a page at a time, past nodes that lag, stall or have dropped them. */
export class EventPager {
  readonly #options: EventPagerOptions;
  #limit: number;
  #refusedAsTooOldAt: number | undefined;

  constructor(options: EventPagerOptions) {
    this.#options = options;
    this.#limit = options.pageSize;
  }

  async read(
    { contractIds, cursor, startLedger }: EventQuery,
    signal: AbortSignal,
  ): Promise<EventPage> {
    const { rpc } = this.#options;
    const wanted = cursor ? firstUnreadLedger(cursor) : startLedger;
    let start: Start = cursor
      ? { cursor }
      : { startLedger: wanted || (await ledgerRange(rpc, signal)).oldestLedger };

    for (let restarts = 0; ; restarts++) {
      const pageOf = (reply: Reply): EventPage => {
        const page = this.#pageOf(reply, cursor);
        if ("cursor" in start || wanted === 0 || start.startLedger <= wanted) return page;
        return { ...page, gap: { fromLedger: wanted, toLedger: start.startLedger - 1 } };
      };
      try {
        const page = pageOf(await this.#request(contractIds, start, signal));
        this.#refusedAsTooOldAt = undefined;
        return page;
      } catch (error) {
        if (!(error instanceof RpcError) || restarts === MOST_RESTARTS) throw error;
        if (error.reasons.some((reason) => reason instanceof TooMuchAsked)) {
          this.#limit = Math.ceil(this.#limit / 2);
        }
        const oldest = this.#ledgerToRestartAt(ledgerAt(start), wanted, error);
        if (oldest !== undefined) {
          start = { startLedger: oldest };
          continue;
        }
        const reply = furthestStalledReply(error);
        if (!reply) throw error;
        return { ...pageOf(reply), stall: error.message };
      }
    }
  }

  #request(contractIds: string[], start: Start, signal: AbortSignal): Promise<Reply> {
    const { rpc, clock } = this.#options;
    // No topic filter: one matches only events with its own number of topics.
    const filters = [];
    for (let at = 0; at < contractIds.length; at += CONTRACTS_PER_FILTER) {
      filters.push({
        type: "contract",
        contractIds: contractIds.slice(at, at + CONTRACTS_PER_FILTER),
      });
    }
    const limit = this.#limit;
    const params =
      "cursor" in start
        ? { filters, pagination: { ...start, limit } }
        : { filters, ...start, pagination: { limit } };
    return rpc.ask("getEvents", params, (result) => acceptReply(result, start, clock()), signal);
  }

  /** Undefined unless the nodes refused the start as too old, and waiting would not help. */
  #ledgerToRestartAt(refused: number, wanted: number, { reasons }: RpcError): number | undefined {
    const floors = reasons.flatMap((reason) =>
      reason instanceof OutOfRange && reason.oldestLedger > refused ? [reason.oldestLedger] : [],
    );
    if (floors.length === 0) return undefined;
    const oldest = Math.min(...floors);
    if (floors.length === reasons.length || wanted === 0 || oldest <= wanted) return oldest;

    const now = this.#options.clock().getTime();
    this.#refusedAsTooOldAt ??= now;
    return now - this.#refusedAsTooOldAt >= PATIENCE_BEFORE_GAP ? oldest : undefined;
  }

  #pageOf({ events, cursor, ...range }: Reply, previousCursor: string | null): EventPage {
    const { rpc, pageSize } = this.#options;
    this.#limit = Math.min(Math.ceil(this.#limit * 1.1), pageSize);
    rpc.requireLedger(events.at(-1)?.ledger ?? 0);
    return {
      events: events.filter((event) => event.inSuccessfulContractCall !== false),
      cursor,
      hasMore: cursor !== previousCursor && firstUnreadLedger(cursor) <= range.latestLedger,
      head: {
        ledger: range.latestLedger,
        closedAt: new Date(range.latestLedgerCloseTime * SECOND),
      },
    };
  }
}

function ledgerAt(start: Start): number {
  return "cursor" in start ? ledgerOf(start.cursor) : start.startLedger;
}

function acceptReply(result: unknown, start: Start, now: Date): Reply {
  const reply = replySchema.parse(result);
  // Some providers answer a start that they do not have with an empty page instead of an error.
  if (ledgerAt(start) < reply.oldestLedger || ledgerAt(start) > reply.latestLedger) {
    throw new OutOfRange(reply.oldestLedger, reply.latestLedger);
  }
  if ("cursor" in start && reply.cursor < start.cursor) {
    throw new NodeError("sent a cursor that lies before ours");
  }
  if ("cursor" in start && reply.cursor === start.cursor && ledgerAt(start) < reply.latestLedger) {
    throw new Stalled(`does not move its cursor past ledger ${ledgerAt(start)}`, reply);
  }
  // While the node has more pages, the age of its head costs nothing.
  const age = now.getTime() - reply.latestLedgerCloseTime * SECOND;
  if (age >= HEAD_STALLED_AFTER && firstUnreadLedger(reply.cursor) > reply.latestLedger) {
    throw new Stalled(`has no ledger from the last ${duration(age)}`, reply);
  }
  return reply;
}

function furthestStalledReply({ reasons }: RpcError): Reply | undefined {
  const replies = reasons.flatMap((reason) => (reason instanceof Stalled ? [reason.reply] : []));
  return replies.toSorted((a, b) => (a.cursor < b.cursor ? 1 : -1))[0];
}
