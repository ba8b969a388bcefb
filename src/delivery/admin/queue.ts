import { sql } from "kysely";
import type { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { hasStatus, isHeldInOrder } from "../journal/status.ts";
import { CHANNEL_NAMES } from "../schema.ts";
import type { queueShape } from "./shapes.ts";

type Queue = z.infer<typeof queueShape>;

const EMPTY = { ready: 0, waiting: 0, held: 0, oldestDueAt: null, nextDueAt: null };

export async function measureQueue(db: Db, now: Date): Promise<Queue> {
  const { rows } = await sql<Queue["channels"][number]>`
    select channel,
      count(*) filter (where state = 'ready') as ready,
      count(*) filter (where state = 'waiting') as waiting,
      count(*) filter (where state = 'held') as held,
      min(due_at) filter (where due_at <= ${now}) as oldest_due_at,
      min(due_at) filter (where due_at > ${now}) as next_due_at
    from (
      select channel, case when ${isHeldInOrder} then 'waiting' else state end as state,
        case when not ${isHeldInOrder} then due_at end as due_at
      from deliveries where ${hasStatus.pending}
    ) pending group by channel`.execute(db);
  const channels = CHANNEL_NAMES.map(
    (channel) => rows.find((row) => row.channel === channel) ?? { channel, ...EMPTY },
  );
  return { channels };
}
