import { sql } from "kysely";
import { notify, type Db } from "../../platform/database/database.ts";
import { DELIVERIES_READY } from "../events.ts";
import { isWanted } from "../preferences/wanted.ts";
import type { Result } from "./settle.ts";

/**
 * Queues an event for its recipient's next fallback, if every delivery of it so far has met with a
 * failure. Call it after settling `results`, in the same transaction.
 */
export async function fallBack(tx: Db, results: readonly Result[], now: Date): Promise<void> {
  // Two channels can fail at once. The lock makes the later commit see the earlier one.
  const { rows } = await sql<{ seq: number }>`
    select seq from events
    where seq = any(${results.map(({ claim }) => claim.eventSeq)}::bigint[]) and exists (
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
        select from deliveries where event_seq = seq and (
          endpoint_id = endpoints.id
          or state in ('delivered', 'held', 'digested')
          or (state <> 'failed' and attempts = 0 and reason in ('paused', 'provider') is not true)
        )
      )
    order by seq, endpoints.id`.execute(tx);
  await notify(tx, DELIVERIES_READY);
}
