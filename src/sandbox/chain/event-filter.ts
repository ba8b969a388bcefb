import { StrKey, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import type { RpcEvent } from "./history.ts";

const ONE_TOPIC = "*";
const REMAINING_TOPICS = "**";

export const eventFilter = z.object({
  type: z
    .string()
    .default("")
    .transform((types) => (types === "" ? [] : types.split(","))),
  contractIds: z.array(z.string()).default([]),
  topics: z.array(z.array(z.string())).default([]),
});

export type EventFilter = z.infer<typeof eventFilter>;

/** Why Stellar RPC would refuse these filters, in its words. */
export function filtersProblem(filters: EventFilter[]): string | undefined {
  if (filters.length > 5) return "maximum 5 filters per request";
  return firstProblem("filter", filters, filterProblem);
}

function filterProblem({ type, contractIds, topics }: EventFilter): string | undefined {
  if (type.some((name) => name !== "contract" && name !== "system")) {
    return "filter type invalid: if set, type must be either 'system' or 'contract'";
  }
  if (contractIds.length > 5) return "maximum 5 contract IDs per filter";
  if (topics.length > 5) return "maximum 5 topics per filter";
  const badId = contractIds.findIndex((id) => !StrKey.isValidContract(id));
  if (badId >= 0) return `contract ID ${badId + 1} invalid`;
  return firstProblem("topic", topics, matcherProblem);
}

function matcherProblem(matcher: string[]): string | undefined {
  if (matcher.length === 0) return "topic must have at least one segment";
  const segments = matcher.at(-1) === REMAINING_TOPICS ? matcher.slice(0, -1) : matcher;
  if (segments.length > 4) return "topic cannot have more than 4 segments";
  return firstProblem("segment", segments, (segment) =>
    segment === ONE_TOPIC || xdr.ScVal.validateXdr(segment, "base64")
      ? undefined
      : "must be a base64 ScVal, '*', or a trailing '**'",
  );
}

function firstProblem<Item>(
  noun: string,
  items: Item[],
  problemOf: (item: Item) => string | undefined,
): string | undefined {
  for (const [index, item] of items.entries()) {
    const problem = problemOf(item);
    if (problem) return `${noun} ${index + 1} invalid: ${problem}`;
  }
  return undefined;
}

export function passesFilters(event: RpcEvent, filters: EventFilter[]): boolean {
  return anyOrNoneGiven(
    filters,
    (filter) =>
      anyOrNoneGiven(filter.type, (type) => type === event.type) &&
      anyOrNoneGiven(filter.contractIds, (id) => id === event.contractId) &&
      anyOrNoneGiven(filter.topics, (matcher) => topicsMatch(matcher, event.topic ?? [])),
  );
}

function anyOrNoneGiven<Choice>(choices: Choice[], test: (choice: Choice) => boolean): boolean {
  return choices.length === 0 || choices.some(test);
}

function topicsMatch(matcher: string[], topics: string[]): boolean {
  for (const [index, segment] of matcher.entries()) {
    if (segment === REMAINING_TOPICS) return true;
    if (index >= topics.length) return false;
    if (segment !== ONE_TOPIC && segment !== topics[index]) return false;
  }
  return matcher.length === topics.length;
}
