import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Attempt } from "../courier.ts";
import { withoutStaleHolds } from "../preferences/stale-holds.ts";
import type { Claim } from "./claim.ts";
import type { Step } from "./next-step.ts";

export interface Result {
  claim: Claim;
  attempt?: Attempt;
  step: Step;
}

/**
 * Ends leases and logs their attempts. A result whose lease has passed to another worker matches
 * no row and is dropped, and so is one that is settled a second time.
 */
export async function settle(db: Db, results: readonly Result[], now: Date): Promise<void> {
  const result = lookupSet("result", await withoutStaleHolds(db, results, now), {
    event_seq: ["bigint", ({ claim }) => claim.eventSeq],
    endpoint_id: ["integer", ({ claim }) => claim.endpointId],
    version: ["integer", ({ claim }) => claim.version],
    state: ["text", ({ step }) => step.state],
    reason: ["text", ({ step }) => step.reason],
    due_at: ["timestamptz", ({ step }) => step.dueAt],
    attempted_at: ["timestamptz", ({ attempt }) => attempt?.attemptedAt],
    duration_ms: ["integer", ({ attempt }) => attempt?.durationMs],
    status_code: ["integer", ({ attempt }) => attempt?.statusCode],
    response: ["text", ({ attempt }) => attempt?.response],
  });
  await sql`
    with settled as (
      update deliveries set
        state = result.state,
        reason = result.reason,
        due_at = coalesce(result.due_at, deliveries.due_at),
        settled_at = case when result.due_at is null then ${now}::timestamptz end,
        leased_until = null,
        version = result.version + 1,
        attempts = attempts + (result.attempted_at is not null)::integer,
        last_error = case when result.attempted_at is null or result.state = 'delivered'
          then last_error
          else concat_ws(' ', result.status_code, left(result.response, 200)) end
      from ${result}
      where (deliveries.event_seq, deliveries.endpoint_id, deliveries.version)
        = (result.event_seq, result.endpoint_id, result.version)
      returning result.*, deliveries.attempts
    )
    insert into attempts
      (event_seq, endpoint_id, number, attempted_at, duration_ms, status_code, success, response)
    select event_seq, endpoint_id, attempts, attempted_at, duration_ms, status_code,
      state = 'delivered', response
    from settled where attempted_at is not null`.execute(db);
}
