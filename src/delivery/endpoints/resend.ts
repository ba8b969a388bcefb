import { sql } from "kysely";
import type { Clock } from "../../platform/clock.ts";
import { notify, type Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { DELIVERIES_READY } from "../events.ts";
import { requeue, type Selection } from "../journal/requeue.ts";
import type { Endpoint } from "./endpoints.ts";

interface Parts {
  db: Db;
  clock: Clock;
}

/** Sends again, at once, all that was given up or awaits a retry. Returns how many that is. */
export async function resendMissed(
  parts: Parts,
  endpoint: Endpoint,
  since?: Date,
): Promise<number> {
  const resent = await resend(parts, endpoint, { since, states: ["failed", "waiting"] });
  // The owner has dealt with the last alert, so the next event that is given up is news.
  await parts.db
    .updateTable("endpoints")
    .set({ gaveUpAlertedAt: null })
    .where("id", "=", endpoint.id)
    .execute();
  return resent;
}

function resend(parts: Parts, endpoint: Endpoint, selection: Selection): Promise<number> {
  const { id, recipient, pausedBy } = endpoint;
  if (pausedBy !== null) throw paused();
  return requeue(parts, { ...selection, endpointId: id }, { role: "owner", name: recipient });
}

/**
 * Sends an event to those of `endpoints` that are not paused, whatever became of it there: one that
 * was added since gets it for the first time. Returns how many were queued.
 */
export async function resendEvent(
  parts: Parts,
  endpoints: Endpoint[],
  eventSeq: number,
): Promise<number> {
  const enabled = endpoints.filter(({ pausedBy }) => pausedBy === null);
  if (enabled.length === 0) throw paused();
  let resent = 0;
  for (const endpoint of enabled) {
    resent += await resend(parts, endpoint, {
      eventSeq,
      states: ["failed", "delivered", "waiting"],
    });
  }
  resent += await queueMissing(parts, enabled, eventSeq);
  if (resent > 0) return resent;
  throw new ApiError(409, "DELIVERY_IN_PROGRESS", "This event is being sent already.");
}

async function queueMissing(
  { db, clock }: Parts,
  endpoints: Endpoint[],
  eventSeq: number,
): Promise<number> {
  const now = clock();
  const { numAffectedRows } = await sql`
    insert into deliveries (event_seq, endpoint_id, channel, queued_at, due_at, backlog)
    select seq, endpoints.id, channel, ${now}, ${now}, true from events, endpoints
    where seq = ${eventSeq} and endpoints.id = any(${endpoints.map(({ id }) => id)}::integer[])
    on conflict do nothing`.execute(db);
  if (numAffectedRows) await notify(db, DELIVERIES_READY);
  return Number(numAffectedRows);
}

function paused(): ApiError {
  return new ApiError(409, "WEBHOOK_PAUSED", "This webhook is paused. Enable it, then resend.");
}
