import { sql } from "kysely";

/** How operators name a row of `deliveries`. */
export const deliveryId = sql<string>`deliveries.event_seq || '-' || deliveries.endpoint_id`;

export function deliveryKey(id: string): { eventSeq: number; endpointId: number } | undefined {
  const parts = /^(\d{1,15})-(\d{1,9})$/.exec(id.trim());
  return parts ? { eventSeq: Number(parts[1]), endpointId: Number(parts[2]) } : undefined;
}
