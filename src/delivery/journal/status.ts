import { sql } from "kysely";
import type { DeliveryState } from "../schema.ts";

/** The states of the journal as people are shown them, in ILN's words. */
export const STATUSES = ["pending", "delivered", "failed"] as const;

export type Status = (typeof STATUSES)[number];

export function statusOf(state: DeliveryState): Status {
  return state === "delivered" || state === "failed" ? state : "pending";
}

/**
 * The rows of each status, spelled so that the partial indexes apply. A `digested` row is in none:
 * the delivery of its digest stands for it.
 */
export const hasStatus = {
  pending: sql<boolean>`(state = 'ready' or state = 'waiting' or state = 'held')`,
  delivered: sql<boolean>`(state = 'delivered' and settled_at is not null)`,
  failed: sql<boolean>`(state = 'failed' and settled_at is not null)`,
};

/** Of a ready row: its endpoint is ordered, and waits to try an event again. It is not late. */
export const isHeldInOrder = sql<boolean>`(state = 'ready' and endpoint_id in (
  select id from endpoints
  where ordered and exists (select from deliveries where endpoint_id = id and state = 'waiting')))`;
