import type { Recipient } from "../../delivery/endpoints/endpoints.ts";
import { listEvents } from "../../delivery/endpoints/event-history.ts";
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
  { limit = Number.MAX_SAFE_INTEGER, before }: { limit?: number; before?: number } = {},
): Promise<Alert[]> {
  const query = { order: "desc", below: before, limit } as const;
  const rows = await listEvents(db, [{ ...who, types: TRIGGERS }], query);
  return rows.map((row) => ({ ...row, payload: JSON.parse(row.payload) as InvoicePayload }));
}
