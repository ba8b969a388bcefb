import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";

/** The type of the event that stands for several. Its payload is a `Digest`. */
export const DIGEST = "digest";

export interface Digest<Payload = unknown> {
  count: number;
  /** The sum of `amountRaw`, over the payloads that have one. */
  totalRaw: string;
  /** The sum of `heldRaw`, likewise. Digests that release 0.1.0 stored lack it, and `largest`. */
  heldRaw?: string;
  /** The payload with the highest `amountRaw`, if it is higher than every other. */
  largest?: Payload | null;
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

/** Amounts are matched, not parsed: PostgreSQL reads no field of JSON that has a NUL anywhere. */
const amountPattern = (field: string): string => `"${field}":"([0-9]+)"`;
const AMOUNT = new RegExp(amountPattern("amountRaw"));

export function amountIn(payload: string): bigint | undefined {
  const digits = AMOUNT.exec(payload)?.[1];
  return digits === undefined ? undefined : BigInt(digits);
}

/** The same in SQL, for the column `payload`. */
export function storedAmount(field = "amountRaw"): RawBuilder<string | null> {
  return sql`substring(payload from ${sql.lit(amountPattern(field))})::numeric`;
}

/** What is held for each of these endpoints, leaving out what is due after `until`. */
export async function gatherDigests(
  db: Db,
  endpointIds: number[],
  until?: Date,
): Promise<{ endpointId: number; dueAt: Date; digest: Digest }[]> {
  const { rows } = await sql<
    Omit<Digest, "first" | "last"> &
      Record<"dueAt" | "first" | "last", Date> & { endpointId: number }
  >`
    select endpoint_id, min(due_at) as due_at, count(*) as count,
      min(created_at) as first, max(created_at) as last,
      coalesce(sum(amount), 0)::text as total_raw,
      coalesce(sum(${storedAmount("heldRaw")}), 0)::text as held_raw,
      case when count(*) filter (where amount = highest) = 1
        then (min(payload) filter (where amount = highest))::json end as largest,
      json_agg(payload::json order by place) filter (where place <= ${LISTED}) as latest
    from (
      select endpoint_id, due_at, created_at, payload, amount,
        max(amount) over (partition by endpoint_id) as highest,
        row_number() over (partition by endpoint_id order by seq desc) as place
      from deliveries join events on seq = event_seq
      cross join lateral (select ${storedAmount()} as amount) matched
      where state = 'held' and endpoint_id = any(${endpointIds}::integer[])
        and due_at <= ${until ?? "infinity"}
    ) held
    group by endpoint_id`.execute(db);
  return rows.map(({ endpointId, dueAt, first, last, ...sums }) => ({
    endpointId,
    dueAt,
    digest: { ...sums, first: first.toISOString(), last: last.toISOString() },
  }));
}
