import { sql } from "kysely";
import type { Recipient } from "../../delivery/endpoints/endpoints.ts";
import type { Db } from "../../platform/database/database.ts";
import { TRIGGERS, type InvoicePayload } from "../triggers/payload.ts";

export interface Alert {
  seq: number;
  id: string;
  createdAt: Date;
  payload: InvoicePayload;
}

/** What an address was told, or would have been with a subscription. Newest first. */
export async function alertsOf(
  db: Db,
  who: Recipient,
  { limit, before }: { limit?: number; before?: number } = {},
): Promise<Alert[]> {
  const { rows } = await sql<Omit<Alert, "payload"> & { payload: string }>`
    select seq, id, created_at, payload from events
    -- As a range: with an equality, the planner may walk the primary key through everyone's.
    where recipient between ${who.recipient} and ${who.recipient}
      and product = ${who.product} and type = any(${TRIGGERS}::text[])
      and seq < ${before ?? Number.MAX_SAFE_INTEGER}::bigint
    order by recipient desc, seq desc limit (select ${limit ?? null}::integer)`.execute(db);
  return rows.map((row) => ({ ...row, payload: JSON.parse(row.payload) as InvoicePayload }));
}
