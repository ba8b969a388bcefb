import { sql, type RawBuilder } from "kysely";
import { later, MINUTE, type Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Job } from "../../platform/loop.ts";
import { PRODUCT } from "../subscriptions/subscriptions.ts";

const BATCH = 2000;
/** A delivery commits a little after the time that it records, and clocks differ a little. */
const SETTLING = MINUTE;

/** Rows like those of `invoice_sends`, for what has settled since the tally and up to `until`. */
export function uncounted(until?: Date): RawBuilder<unknown> {
  return sql`
    select (settled_at at time zone 'utc')::date as day, channel, type,
      count(*) filter (where state = 'delivered') as sent,
      count(*) filter (where state = 'failed') as failed
    from deliveries, lateral (select product, type from events where seq = event_seq limit 1) event
    where state in ('delivered', 'failed') and product = ${PRODUCT}
      and settled_at > (select counted_to from invoice_sends_tally)
      and settled_at <= ${until ?? "infinity"}
    group by 1, 2, 3`;
}

/** Adds settled deliveries to daily counts, which stay small and outlive the journal's retention. */
export class SendTally implements Job {
  readonly name = "invoice send tally";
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
        .selectFrom("invoiceSendsTally")
        .select("countedTo")
        .forUpdate()
        .executeTakeFirstOrThrow();
      if (countedTo >= settled) return SETTLING;

      const until = await endOfBatch(tx, countedTo, settled);
      await sql`
        insert into invoice_sends ${uncounted(until)}
        on conflict (day, channel, type) do update
        set sent = invoice_sends.sent + excluded.sent,
          failed = invoice_sends.failed + excluded.failed`.execute(tx);
      await tx.updateTable("invoiceSendsTally").set({ countedTo: until }).execute();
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
