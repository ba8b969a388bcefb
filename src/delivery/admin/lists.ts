import { sql, type RawBuilder } from "kysely";
import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { pageOf, parseCursor, positionIn } from "../../platform/http/paging.ts";
import { deliveryId, narrowedBy, type Filters } from "../journal/filters.ts";
import { hasStatus, isHeldInOrder, type Status } from "../journal/status.ts";
import type { deliveriesShape, requeuesShape } from "./shapes.ts";

type Deliveries = z.infer<typeof deliveriesShape>;

/** What people call the recipients that are accounts. */
export interface RecipientNames {
  of(db: Db, recipients: string[]): Promise<Map<string, string>>;
  /** The recipients whose names contain the text. */
  matching(db: Db, text: string): Promise<string[]>;
}

interface Page {
  limit: number;
  cursor?: string;
}

const timeAndId = z.string().regex(/^\d{1,13}-\d{1,15}-\d{1,9}$/);

/** Pending ones oldest first, since those are the worry; settled ones newest first. */
export async function listDeliveries(
  db: Db,
  names: RecipientNames,
  { status, limit, cursor, ...filters }: Page & Filters & { status: Status },
): Promise<Deliveries> {
  const [time, direction, beyond] =
    status === "pending"
      ? [sql`queued_at`, sql`asc`, sql`>`]
      : [sql`settled_at`, sql`desc`, sql`<`];
  const order = sql`${time} ${direction}, event_seq ${direction}, endpoint_id ${direction}`;
  const conditions: RawBuilder<unknown>[] = [hasStatus[status], ...narrowedBy(filters, time)];
  if (cursor !== undefined) {
    const [ms = 0, eventSeq, endpointId] = parseCursor(cursor, timeAndId).split("-").map(Number);
    const last = sql.join([new Date(ms), eventSeq, endpointId]);
    conditions.push(sql`(${time}, event_seq, endpoint_id) ${beyond} (${last})`);
  }

  const { rows } = await sql<Omit<Deliveries["deliveries"][number], "recipientName">>`
    select ${deliveryId} as id, ${status}::text as status,
      case state when 'delivered' then state when 'failed' then reason collate "C" end as outcome_reason,
      case state when 'held' then 'digest' when 'waiting' then reason
        else case when ${isHeldInOrder} then 'earlier_event' end end as wait_reason,
      product, channel, events.id as event_id, type as event_type, recipient, attempts, last_error,
      queued_at, settled_at, case when settled_at is null then due_at end as due_at
    from (
      select * from deliveries where ${sql.join(conditions, sql` and `)}
      order by ${order} limit ${limit + 1}
    ) deliveries
    join events on seq = event_seq
    order by ${order}`.execute(db);
  const { data: page, nextCursor } = pageOf(rows, limit, (last) => {
    return `${(last.settledAt ?? last.queuedAt).getTime()}-${last.id}`;
  });
  const named = await names.of(
    db,
    page.map(({ recipient }) => recipient),
  );
  const deliveries = page.map((row) => ({
    ...row,
    recipientName: named.get(row.recipient) ?? null,
  }));
  return { deliveries, nextCursor };
}

/** Of a row of `requeues`. A message that has gone into a digest counts as delivered. */
const outcomes = sql<Record<Status, number>>`(
  select json_build_object(
    'pending', count(*) filter (where ${hasStatus.pending}),
    'delivered', count(*) filter (where state in ('delivered', 'digested')),
    'failed', count(*) filter (where state = 'failed'))
  from unnest(delivery_ids) as listed(id)
  join deliveries on event_seq = split_part(listed.id, '-', 1)::bigint
    and endpoint_id = split_part(listed.id, '-', 2)::integer)`;

/** Newest first. */
export async function listRequeues(
  db: Db,
  { limit, cursor }: Page,
): Promise<z.infer<typeof requeuesShape>> {
  let query = db
    .selectFrom("requeues")
    .selectAll()
    .select(outcomes.as("outcomes"))
    .orderBy("id", "desc");
  const last = positionIn({ cursor });
  if (last !== undefined) query = query.where("id", "<", last);
  const rows = await query.limit(limit + 1).execute();
  const { data: page, nextCursor } = pageOf(rows, limit, ({ id }) => id);
  return { requeues: page, nextCursor };
}
