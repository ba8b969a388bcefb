import { sql, type RawBuilder } from "kysely";
import { z } from "zod";
import type { ChannelName, FailureReason } from "../schema.ts";

/** How operators name a row of `deliveries`. */
export const deliveryId = sql<string>`deliveries.event_seq || '-' || deliveries.endpoint_id`;

export function deliveryKey(id: string): { eventSeq: number; endpointId: number } | undefined {
  const parts = /^(\d{1,15})-(\d{1,9})$/.exec(id.trim());
  return parts ? { eventSeq: Number(parts[1]), endpointId: Number(parts[2]) } : undefined;
}

/** A delivery must match all that is given. */
export interface Filters {
  reason?: FailureReason;
  channel?: ChannelName;
  product?: string;
  since?: Date;
  /** A delivery's or event's id, or part of its type, recipient or last error. */
  search?: string;
  /** Those whose names match `search`. Their deliveries match it too. */
  namedRecipients?: string[];
}

/** A date alone means its midnight in UTC. */
export const sinceField = z
  .string()
  .trim()
  .pipe(
    z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
      error: "must be a date such as 2027-01-31, or a time such as 2027-01-31T09:30:00Z",
    }),
  )
  .transform((text) => new Date(text));

/** The conditions on a row of `deliveries`, with `since` applied to its column `time`. */
export function narrowedBy(filters: Filters, time: RawBuilder<unknown>): RawBuilder<unknown>[] {
  const { reason, channel, product, since, search, namedRecipients = [] } = filters;
  return [
    reason && sql`reason = ${reason}`,
    channel && sql`channel = ${channel}`,
    product === undefined
      ? undefined
      : sql`(select product from events where seq = event_seq) = ${product}`,
    since && sql`${time} >= ${since}`,
    search ? mentions(search, namedRecipients) : undefined,
  ].filter((condition) => condition !== undefined);
}

function mentions(text: string, recipients: string[]): RawBuilder<unknown> {
  const isIn = (column: string): RawBuilder<unknown> =>
    sql`strpos(lower(${sql.ref(column)}), lower(${text})) > 0`;
  return sql`(${deliveryId} = ${text} or ${isIn("last_error")} or (
    select id = ${text} or ${isIn("type")} or ${isIn("recipient")}
      or recipient = any(${recipients}::text[])
    from events where seq = event_seq))`;
}
