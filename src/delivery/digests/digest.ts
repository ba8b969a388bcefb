import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";

/** The type of the event that stands for several. Its payload is a `Digest`. */
export const DIGEST = "digest";

export interface Digest<Payload = unknown> {
  count: number;
  /** The sum of `amountRaw`, over the payloads that have one. */
  totalRaw: string;
  /** When the first and the last of the events were stored. */
  first: string;
  last: string;
  /** Newest first, and no more than a message has room for. */
  latest: Payload[];
}

const LISTED = 20;

/** News of a broken endpoint should not wait a week. */
export function isDigestible(type: string): boolean {
  return type !== DIGEST && !type.startsWith("endpoint.");
}

/** What is held for each of these endpoints, leaving out what is due after `until`. */
export async function gatherDigests(
  db: Db,
  endpointIds: number[],
  until?: Date,
): Promise<{ endpointId: number; dueAt: Date; digest: Digest }[]> {
  const { rows } = await sql<
    Pick<Digest, "count" | "totalRaw" | "latest"> &
      Record<"dueAt" | "first" | "last", Date> & { endpointId: number }
  >`
    select endpoint_id, min(due_at) as due_at, count(*) as count,
      min(created_at) as first, max(created_at) as last,
      coalesce(sum((payload::json ->> 'amountRaw')::numeric), 0)::text as total_raw,
      json_agg(payload::json order by place) filter (where place <= ${LISTED}) as latest
    from (
      select endpoint_id, due_at, created_at, payload,
        row_number() over (partition by endpoint_id order by seq desc) as place
      from deliveries join events on seq = event_seq
      where state = 'held' and endpoint_id = any(${endpointIds}::integer[])
        and due_at <= ${until ?? "infinity"}
    ) held
    group by endpoint_id`.execute(db);
  return rows.map(({ endpointId, dueAt, count, totalRaw, first, last, latest }) => ({
    endpointId,
    dueAt,
    digest: { count, totalRaw, first: first.toISOString(), last: last.toISOString(), latest },
  }));
}
