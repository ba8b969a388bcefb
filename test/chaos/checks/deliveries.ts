import { sql } from "kysely";
import { openDatabase } from "../../../src/platform/database/database.ts";
import type { Endpoint } from "../receivers.ts";
import { LEASE_MS, type World } from "../world.ts";

/** Where each event has to arrive, by its id. */
export type Expected = Map<string, Endpoint>;

export function* deliveredOrFailed({ receivers }: World, expected: Expected, failed: Set<string>) {
  for (const id of expected.keys()) {
    if (!receivers.accepted(id) && !failed.has(id))
      yield `${id} neither arrived nor shows as failed`;
  }
}

/** A copy under another id would be an event that the chain and the event lists do not know. */
export function* copiesKeepTheirId({ receivers }: World, expected: Expected) {
  yield* receivers.problems;
  for (const [id, { endpoint }] of receivers.events) {
    if (expected.get(id) !== endpoint) yield `${id} is no event of the endpoint that it came to`;
  }
}

/**
 * Any number of duplicates is at least once, so this asks for the cause of each. A send that is not
 * in the log was cut off with its lease, which had to run out before another could begin. And a
 * worker that has lost its lease logs nothing. The processes must have stopped.
 */
export async function* leasesHeld({ environment, receivers }: World) {
  const database = await openDatabase(environment);
  const { rows } = await sql<{ id: string; age: number; outcomes: boolean[] }>`
    select events.id, extract(epoch from settled_at - created_at)::float8 * 1000 as age,
      coalesce(outcomes, '{}') as outcomes
    from deliveries join events on seq = event_seq
    left join (
      select event_seq, endpoint_id, array_agg(success order by id) as outcomes
      from attempts group by 1, 2
    ) logged using (event_seq, endpoint_id)`
    .execute(database.db)
    .finally(() => database.close());

  for (const { id, age, outcomes } of rows) {
    if (outcomes.slice(0, -1).includes(true)) yield `${id} was settled again after its delivery`;
    // Within one attempt, the sender repeats a request whose kept-alive connection was reset.
    const sends = receivers.events.get(id)?.arrivals.filter(({ conduct }) => conduct !== "reset");
    const unlogged = (sends?.length ?? 0) - outcomes.length;
    if (age !== null && unlogged * LEASE_MS > age) {
      yield `${id} had ${unlogged} unlogged sends in ${Math.round(age)} ms`;
    }
  }
}
