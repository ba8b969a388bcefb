import { xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import { eventFilter, filtersProblem, passesFilters } from "./event-filter.ts";
import { endOfLedger, EVENT_ID, positionOf } from "./event-id.ts";
import type { Faults } from "./faults.ts";
import type { History, RpcEvent } from "./history.ts";
import type { LedgerRange } from "./ledger-range.ts";
import { INVALID_PARAMS, INVALID_REQUEST, parseParams, RpcError } from "./rpc-error.ts";

const LEDGERS_PER_SCAN = 10_000;
const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 10_000;

// The server is written in Go, where zero and absent are the same thing.
const eventsRequest = z.object({
  startLedger: z.uint32().default(0),
  endLedger: z.uint32().default(0),
  filters: z.array(eventFilter).default([]),
  pagination: z
    .object({ cursor: z.string().regex(EVENT_ID).optional(), limit: z.uint32().default(0) })
    .prefault({}),
  xdrFormat: z.enum(["base64", "json"]).default("base64"),
});

type EventsRequest = z.infer<typeof eventsRequest>;

export function getEvents(
  node: { history: History; range: LedgerRange; faults: Faults },
  params: unknown,
): object {
  const request = parseParams(eventsRequest, params);
  const problem = requestProblem(request);
  if (problem) throw new RpcError(INVALID_PARAMS, problem);

  const { cursor } = request.pagination;
  const { oldestLedger, latestLedger } = node.range;
  const start = cursor ? positionOf(cursor).ledger : request.startLedger;
  const end = Math.min(start + LEDGERS_PER_SCAN, latestLedger + 1, request.endLedger || Infinity);
  if (cursor && start < oldestLedger && node.faults.emptyPageForExpiredCursor) {
    return { events: [], cursor: endOfLedger(end - 1), ...node.range };
  }
  if (start < oldestLedger || start > latestLedger) {
    throw new RpcError(
      INVALID_REQUEST,
      `startLedger must be within the ledger range: ${oldestLedger} - ${latestLedger}`,
    );
  }
  if (cursor && node.faults.stuckCursor) return { events: [], cursor, ...node.range };

  const page = readPage(node.history.eventsAfter(cursor ?? endOfLedger(start - 1)), end, request);
  const events = request.xdrFormat === "json" ? page.events.map(withJsonValues) : page.events;
  return { events, cursor: page.cursor, ...node.range };
}

function requestProblem(request: EventsRequest): string | undefined {
  const { startLedger, endLedger, pagination, filters } = request;
  if (pagination.cursor && (startLedger > 0 || endLedger > 0)) {
    return "ledger ranges and cursor cannot both be set";
  }
  if (!pagination.cursor && startLedger === 0) return "startLedger must be positive";
  if (pagination.limit > MAX_LIMIT) return `limit must not exceed ${MAX_LIMIT}`;
  return filtersProblem(filters);
}

function readPage(
  candidates: Iterable<RpcEvent>,
  endLedger: number,
  { filters, pagination }: EventsRequest,
): { events: RpcEvent[]; cursor: string } {
  const limit = pagination.limit || DEFAULT_LIMIT;
  const events: RpcEvent[] = [];
  for (const event of candidates) {
    if (event.ledger >= endLedger) break;
    if (!passesFilters(event, filters)) continue;
    events.push(event);
    if (events.length === limit) return { events, cursor: event.id };
  }
  return { events, cursor: endOfLedger(endLedger - 1) };
}

function withJsonValues({ topic, value, ...event }: RpcEvent): object {
  const toJson = (encoded: string) => xdr.ScVal.fromXdr(encoded, "base64").toJson();
  return { ...event, topicJson: topic?.map(toJson), valueJson: toJson(value) };
}
