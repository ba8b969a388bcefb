import { sql } from "kysely";
import { atomically, type Db } from "../platform/database/database.ts";
import { lookupSet, rowSet } from "../platform/database/row-set.ts";

/** At most `most` tickets for `key` in each window. Windows start on whole multiples of their length. */
export interface Quota {
  key: string;
  most: number;
  windowMs: number;
}

export interface Draw {
  quota: Quota;
  /** Drawing again with the same ticket, as a retry does, uses up nothing more. */
  ticket: string;
}

export function windowEnd({ windowMs }: Quota, now: Date): Date {
  return new Date((Math.floor(now.getTime() / windowMs) + 1) * windowMs);
}

/** Draws in order, exactly however many processes do, and returns the draws that were refused. */
export async function drawQuotas<Each extends Draw>(
  db: Db,
  draws: readonly Each[],
  now: Date,
): Promise<Each[]> {
  if (draws.length === 0) return [];
  const quotas = [...new Map(draws.map(({ quota }) => [quota.key, quota])).values()];
  const asked = rowSet("asked", quotas, {
    key: ["text", ({ key }) => key],
    ends_at: ["timestamptz", (quota) => windowEnd(quota, now)],
  });

  return atomically(db, async (tx) => {
    const { rows } = await sql<{ key: string; tickets: string[] }>`
      insert into quotas select key, ends_at, '{}' from ${asked} order by key
      on conflict (key) do update set
        ends_at = greatest(quotas.ends_at, excluded.ends_at),
        tickets = case when quotas.ends_at > ${now} then quotas.tickets else '{}' end
      returning key, tickets`.execute(tx);
    const drawn = new Map(rows.map(({ key, tickets }) => [key, new Set(tickets)]));

    const refused = draws.filter(({ quota, ticket }) => {
      const tickets = drawn.get(quota.key) ?? new Set();
      if (tickets.size < quota.most) tickets.add(ticket);
      return !tickets.has(ticket);
    });
    const changed = lookupSet("changed", [...drawn], {
      key: ["text", ([key]) => key],
      tickets: ["jsonb", ([, tickets]) => JSON.stringify([...tickets])],
    });
    await sql`
      update quotas set tickets = array(select jsonb_array_elements_text(changed.tickets))
      from ${changed} where quotas.key = changed.key`.execute(tx);
    return refused;
  });
}
