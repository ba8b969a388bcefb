import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { SECOND, type Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Job } from "../../platform/loop.ts";
import type { Endpoint } from "../endpoints/endpoints.ts";
import { publish } from "../events.ts";
import { DIGEST, gatherDigests } from "./digest.ts";

const POLL_INTERVAL = 10 * SECOND;
/** Held deliveries that are looked at to choose a run's endpoints. */
const BATCH = 500;

/**
 * Folds each endpoint's held deliveries, once they are due, into one event. That is delivered like
 * any other, so a digest has the journal's retries and its record.
 */
export class DigestSender implements Job {
  readonly name = "digest sender";
  readonly #db: Db;
  readonly #clock: Clock;

  constructor({ db, clock }: { db: Db; clock: Clock }) {
    this.#db = db;
    this.#clock = clock;
  }

  runOnce(): Promise<number> {
    const now = this.#clock();
    return this.#db.transaction().execute(async (tx) => {
      const endpoints = await lockDue(tx, now);
      if (endpoints.length === 0) return POLL_INTERVAL;
      // One product a run, since `publish` has to be the last to take a lock.
      const product = endpoints[0]?.product ?? "";
      const chosen = endpoints.filter((endpoint) => endpoint.product === product);
      await fold(tx, product, chosen, now);
      return 0;
    });
  }
}

/** Whoever holds or releases a delivery locks its endpoint too, so the set cannot change under us. */
function lockDue(tx: Db, now: Date): Promise<Endpoint[]> {
  const due = sql<number>`any(array(
    select endpoint_id from deliveries where state = 'held' and due_at <= ${now}
    order by due_at limit ${BATCH}))`;
  return tx
    .selectFrom("endpoints")
    .selectAll()
    .where("id", "=", due)
    .forUpdate()
    .skipLocked()
    .execute();
}

async function fold(tx: Db, product: string, endpoints: Endpoint[], now: Date): Promise<void> {
  const recipients = new Map(endpoints.map(({ id, recipient }) => [id, recipient]));
  const digests = await gatherDigests(tx, [...recipients.keys()], now);
  const events = digests.map(({ endpointId, digest }) => ({
    id: `digest_${randomUUID()}`,
    type: DIGEST,
    recipient: recipients.get(endpointId) ?? "",
    payload: JSON.stringify(digest),
  }));
  const firstSeq = await publish(tx, product, events, now);

  const digest = lookupSet("digest", [...digests.entries()], {
    seq: ["bigint", ([index]) => firstSeq + index],
    endpoint_id: ["integer", ([, { endpointId }]) => endpointId],
  });
  await sql`
    with folded as (
      update deliveries
      set state = 'digested', digest_seq = digest.seq, settled_at = ${now}, version = version + 1
      from ${digest}
      where deliveries.endpoint_id = digest.endpoint_id and state = 'held' and due_at <= ${now}
      returning digest.seq, digest.endpoint_id, channel
    )
    insert into deliveries (event_seq, endpoint_id, channel, queued_at, due_at)
    select distinct seq, endpoint_id, channel, ${now}::timestamptz, ${now}::timestamptz
    from folded`.execute(tx);
}
