import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Attempt } from "../sender.ts";
import { judgeResult, lockEndpoints, saveHealth } from "../endpoints/health.ts";
import { publish, type NewEvent } from "../events.ts";
import { withoutStaleHolds } from "../preferences/holds.ts";
import { fallBack } from "./fallback.ts";
import type { Result } from "./next-step.ts";

/**
 * Ends leases and logs their attempts. A result whose lease has passed to another worker matches
 * no row and is dropped, and so is one that is settled a second time.
 */
export async function settle(db: Db, results: readonly Result[], now: Date): Promise<void> {
  const logged = (each: Result): Attempt | undefined =>
    each.logsEvents ? each.attempt : undefined;
  const result = lookupSet("result", results, {
    event_seq: ["bigint", ({ claim }) => claim.eventSeq],
    endpoint_id: ["integer", ({ claim }) => claim.endpointId],
    version: ["integer", ({ claim }) => claim.version],
    state: ["text", ({ step }) => step.state],
    reason: ["text", ({ step }) => step.reason],
    due_at: ["timestamptz", ({ step }) => step.dueAt],
    error: ["text", errorOf],
    // Null without an attempt, and 0 where another member of the batch logs it.
    logs_events: ["integer", ({ attempt, logsEvents }) => attempt && logsEvents],
    attempted_at: ["timestamptz", (each) => logged(each)?.attemptedAt],
    duration_ms: ["integer", (each) => logged(each)?.durationMs],
    status_code: ["integer", (each) => logged(each)?.statusCode],
    response: ["text", (each) => logged(each)?.response],
  });
  await sql`
    with settled as (
      update deliveries set
        state = result.state,
        reason = result.reason,
        due_at = coalesce(result.due_at, deliveries.due_at),
        settled_at = case when result.due_at is null then ${now}::timestamptz end,
        batch = case when result.due_at is not null then batch end,
        leased_until = null,
        version = result.version + 1,
        attempts = attempts + (result.logs_events is not null)::integer,
        last_error = coalesce(result.error, last_error)
      from ${result}
      where (deliveries.event_seq, deliveries.endpoint_id, deliveries.version)
        = (result.event_seq, result.endpoint_id, result.version)
      returning result.*, deliveries.attempts
    )
    insert into attempts (
      event_seq, endpoint_id, number, attempted_at, duration_ms, status_code, success, response,
      batch_size
    )
    select event_seq, endpoint_id, attempts, attempted_at, duration_ms, status_code,
      state = 'delivered', response, nullif(logs_events, 1)
    from settled where logs_events > 0`.execute(db);
}

function errorOf({ attempt, step }: Result): string | undefined {
  if (!attempt || step.state === "delivered") return undefined;
  const response = Array.from(attempt.response.slice(0, 400)).slice(0, 200).join("");
  return attempt.statusCode === null ? response : `${attempt.statusCode} ${response}`;
}

/** Settles results, and in the same commit records what they say about their endpoints. */
export function settleWithHealth(db: Db, results: readonly Result[], now: Date): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const ids = new Set(results.map(({ claim }) => claim.endpointId));
    const endpoints = await lockEndpoints(tx, [...ids]);
    const notices = new Map<string, NewEvent[]>();
    for (const result of results) {
      const endpoint = endpoints.get(result.claim.endpointId);
      if (!endpoint) {
        // A digest is gathered by endpoint, so nothing would ever come for this one.
        if (result.step.state === "held") result.step = { state: "failed", reason: "skipped" };
        continue;
      }
      // Resumed since the claim: the resume has already looked for held deliveries, and missed this.
      if (result.step.reason === "paused" && endpoint.pausedBy === null) result.step.dueAt = now;
      const product = endpoint.noticesVia ?? endpoint.product;
      for (const notice of judgeResult(endpoint, result, now)) {
        notices.set(product, [...(notices.get(product) ?? []), notice]);
      }
    }
    await settle(tx, await withoutStaleHolds(tx, results, now), now);
    await fallBack(tx, results, now);
    await saveHealth(tx, [...endpoints.values()]);
    for (const [product, events] of notices) await publish(tx, product, events, now);
  });
}
