import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { uncounted } from "./tally.ts";

export interface Count {
  /** A channel, a type of event, or a UTC day as `YYYY-MM-DD`. */
  key: string;
  sent: number;
  failed: number;
}

const KEYS = { channel: sql`channel`, type: sql`type`, day: sql`to_char(day, 'YYYY-MM-DD')` };

/** The daily counts and the last minutes of the journal, by ascending key. Each has a send. */
export async function countSends(db: Db, by: keyof typeof KEYS): Promise<Count[]> {
  const { rows } = await sql<Count>`
    select ${KEYS[by]} as key, sum(sent)::bigint as sent, sum(failed)::bigint as failed
    from (select * from invoice_sends union all ${uncounted()}) counts
    group by 1 having sum(sent) > 0 order by 1`.execute(db);
  return rows;
}
