import { sql } from "kysely";
import { notify, type Db } from "../../platform/database/database.ts";
import { DELIVERIES_READY } from "../events.ts";
import { isWanted } from "../preferences/wanted.ts";
import type { Result } from "./next-step.ts";

/**
 * Queues an event for its recipient's next fallback, if every delivery of it so far has met with a
 * failure. A digest's failure is that of each event in it. Call it after settling `results`, in the
 * same transaction.
 */
export async function fallBack(tx: Db, results: readonly Result[], now: Date): Promise<void> {
  const settled = sql`${results.map(({ claim }) => claim.eventSeq)}::bigint[]`;
  // Two channels can fail at once. The lock makes the later commit see the earlier one.
  const { rows } = await sql<{ seq: number }>`
    select seq from events
    where seq = any(${settled} || array(
      select event_seq from deliveries where digest_seq = any(${settled})
    )) and exists (
      select from endpoints
      where fallback and (recipient, product) = (events.recipient, events.product) offset 0
    )
    order by seq for update`.execute(tx);
  if (rows.length === 0) return;

  await sql`
    insert into deliveries (event_seq, endpoint_id, channel, queued_at, due_at)
    select distinct on (seq) seq, endpoints.id, channel, ${now}::timestamptz, ${now}::timestamptz
    from events
    join endpoints using (recipient, product)
    left join preferences using (recipient, product)
    where seq = any(${rows.map(({ seq }) => seq)}::bigint[])
      and fallback and confirmed and type = any(event_types) and ${isWanted("type", "channel")}
      and not exists (
        select from deliveries own
        left join deliveries sent
          on (sent.event_seq, sent.endpoint_id)
            = (coalesce(own.digest_seq, own.event_seq), own.endpoint_id)
        where own.event_seq = seq and (own.endpoint_id = endpoints.id or (
          sent.state = 'failed' or (
            sent.state in ('ready', 'waiting')
            and (sent.attempts > 0 or sent.reason in ('paused', 'provider'))
          )
        ) is not true)
      )
    order by seq, endpoints.id`.execute(tx);
  await notify(tx, DELIVERIES_READY);
}
