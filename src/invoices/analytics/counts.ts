import { sql } from "kysely";
import { hourlyCounts } from "../../delivery/admin/tally.ts";
import { ENDPOINT_ALERTS } from "../../delivery/endpoints/health.ts";
import type { Db } from "../../platform/database/database.ts";
import { PRODUCT } from "../product.ts";

export interface Count {
  /** A channel, a type of event, or a UTC day as `YYYY-MM-DD`. */
  key: string;
  sent: number;
  failed: number;
}

const KEYS = {
  channel: sql`channel`,
  type: sql`type`,
  day: sql`to_char(hour at time zone 'utc', 'YYYY-MM-DD')`,
};

/** By ascending key. Each has a send. Mails about a webhook's trouble are no news of an invoice. */
export async function countSends(db: Db, by: keyof typeof KEYS): Promise<Count[]> {
  const { rows } = await sql<Count>`
    select ${KEYS[by]} as key, sum(delivered)::bigint as sent, sum(failed)::bigint as failed
    from ${hourlyCounts} where product = ${PRODUCT} and type <> all(${ENDPOINT_ALERTS}::text[])
    group by 1 having sum(delivered) > 0 order by 1`.execute(db);
  return rows;
}
