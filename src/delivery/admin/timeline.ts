import { sql } from "kysely";
import type { z } from "zod";
import { DAY, HOUR, later } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { CHANNEL_NAMES, type ChannelName } from "../schema.ts";
import type { timelineShape } from "./shapes.ts";
import { hourlyCounts } from "./tally.ts";

const STEPS = { hour: HOUR, day: DAY };

/** The last `count` hours or UTC days, oldest first. Its cost does not depend on the traffic. */
export async function timeline(
  db: Db,
  { step, count }: { step: keyof typeof STEPS; count: number },
  now: Date,
): Promise<z.infer<typeof timelineShape>> {
  const length = STEPS[step];
  const first = new Date((Math.floor(now.getTime() / length) - count + 1) * length);
  const { rows } = await sql<{ at: Date; channel: ChannelName; delivered: number; failed: number }>`
    select date_trunc(${step}, hour, 'UTC') as at, channel,
      sum(delivered)::bigint as delivered, sum(failed)::bigint as failed
    from ${hourlyCounts} where hour >= ${first} group by 1, 2`.execute(db);
  const counted = new Map(rows.map((row) => [`${row.at.getTime()} ${row.channel}`, row]));

  const periods = Array.from({ length: count }, (_, index) => {
    const startsAt = later(first, index * length);
    const channels = CHANNEL_NAMES.map((channel) => {
      const { delivered = 0, failed = 0 } = counted.get(`${startsAt.getTime()} ${channel}`) ?? {};
      return { channel, delivered, failed };
    });
    return { startsAt, channels };
  });
  return { periods };
}
