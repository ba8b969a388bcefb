import { sql, type RawBuilder } from "kysely";
import { later, MINUTE, type Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Job } from "../../platform/loop.ts";

const BATCH = 2000;
/** A delivery commits a little after the time that it records, and clocks differ a little. */
const SETTLING = MINUTE;

/** Rows like those of `delivery_counts`, for what has settled since the tally and up to `until`. */
function uncounted(until?: Date): RawBuilder<unknown> {
  return sql`
    select date_trunc('hour', settled_at, 'UTC') as hour, product, channel, type,
      count(*) filter (where state = 'delivered') as delivered,
      count(*) filter (where state = 'failed') as failed
    from deliveries, lateral (select product, type from events where seq = event_seq limit 1) event
    where state in ('delivered', 'failed')
      and settled_at > (select counted_to from delivery_tally)
      and settled_at <= ${until ?? "infinity"}
    group by 1, 2, 3, 4`;
}

/** A table to select from: the stored counts, and the last minutes of the journal. */
export const hourlyCounts = sql`(select * from delivery_counts union all ${uncounted()}) counts`;

/** Adds settled deliveries to hourly counts, which stay small and outlive the journal's retention. */
export class DeliveryTally implements Job {
  readonly name = "delivery tally";
  readonly #db: Db;
  readonly #clock: Clock;

  constructor({ db, clock }: { db: Db; clock: Clock }) {
    this.#db = db;
    this.#clock = clock;
  }

  runOnce(): Promise<number> {
    const settled = later(this.#clock(), -SETTLING);
    return this.#db.transaction().execute(async (tx) => {
      const { countedTo } = await tx
        .selectFrom("deliveryTally")
        .select("countedTo")
        .forUpdate()
        .executeTakeFirstOrThrow();
      if (countedTo >= settled) return SETTLING;

      const until = await endOfBatch(tx, countedTo, settled);
      await sql`
        insert into delivery_counts ${uncounted(until)}
        on conflict (hour, product, channel, type) do update
        set delivered = delivery_counts.delivered + excluded.delivered,
          failed = delivery_counts.failed + excluded.failed`.execute(tx);
      await tx.updateTable("deliveryTally").set({ countedTo: until }).execute();
      return until < settled ? 0 : SETTLING;
    });
  }
}

async function endOfBatch(tx: Db, after: Date, latest: Date): Promise<Date> {
  const ends = ["delivered", "failed"].map(
    (state) => sql`(
      select settled_at from deliveries where state = ${state} and settled_at > ${after}
      order by settled_at offset ${BATCH} limit 1)`,
  );
  const { rows } = await sql<{ until: Date }>`
    select least(${latest}::timestamptz, ${sql.join(ends)}) as until`.execute(tx);
  return rows[0]?.until ?? latest;
}
