import { sql } from "kysely";
import { DeliveryTally } from "../../src/delivery/admin/tally.ts";
import { HOUR, later, systemClock } from "../../src/platform/clock.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { TIDY_UP, withStorage } from "./stage.ts";
import { tipBody } from "./tip-body.ts";

/**
 * Adds `count` tips' events, dealt in turn to the first `creators`, and a delivery in `state` to
 * each of their endpoints. A settled delivery is an hour old, and gets its attempt.
 */
export function addDeliveries(
  environment: Environment,
  { count, creators }: { count: number; creators: number },
  state: "ready" | "delivered" | "failed" = "ready",
): Promise<void> {
  const [isSettled, success] = [state !== "ready", state === "delivered"];
  const at = later(new Date(), isSettled ? -HOUR : 0);
  return withStorage(environment, async ({ db }) => {
    await sql`
      with counter as (
        update event_counter set last_seq = last_seq + ${count} returning last_seq
      ), stored as (
        insert into events (seq, created_at, product, recipient, type, id, payload)
        select seq, ${at}, 'tips', 'creator-' || seq % ${creators}, 'tip.received', 'tip-' || seq,
          ${tipBody(count)}
        from counter, generate_series(last_seq - ${count} + 1, last_seq) seq
        returning seq, recipient
      ), queued as (
        insert into deliveries
          (event_seq, endpoint_id, channel, queued_at, due_at, state, attempts, settled_at, reason)
        select seq, id, channel, ${at}, ${at}, ${state}, ${Number(isSettled)},
          ${isSettled ? at : null}, ${state === "failed" ? "max_attempts_exhausted" : null}
        from stored join endpoints using (recipient)
        returning event_seq, endpoint_id
      )
      insert into attempts
        (event_seq, endpoint_id, attempted_at, duration_ms, number, status_code, success, response)
      select event_seq, endpoint_id, ${at}, 1, 1, ${success ? 200 : 500}, ${success}, 'ok'
      from queued where ${isSettled}`.execute(db);
    for (const statement of TIDY_UP) await sql.raw(statement).execute(db);
  });
}

/** Counts what has settled, as a worker would have by now. */
export function tallyDeliveries(environment: Environment): Promise<void> {
  return withStorage(environment, async ({ db }) => {
    const tally = new DeliveryTally({ db, clock: systemClock });
    while ((await tally.runOnce()) === 0);
  });
}
