import { sql } from "kysely";
import { Gauge, type Registry } from "prom-client";
import { SECOND, type Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { CHANNEL_NAMES, type ChannelName } from "./schema.ts";

const PENDING = ["ready", "waiting", "held"] as const;

/** Read from the database at each scrape, so every process reports the same figures. */
export function registerQueueMetrics(
  registry: Registry,
  { db, clock }: { db: Db; clock: Clock },
): void {
  const perChannel = <Label extends string>(
    options: { name: string; help: string; labelNames: Label[] },
    read: (channel: ChannelName) => Promise<[Partial<Record<Label, string>>, number][]>,
  ): Gauge<Label> =>
    new Gauge({
      ...options,
      registers: [registry],
      async collect() {
        // Without the database these series go missing, and the rest of the scrape still works.
        const series = await Promise.all(CHANNEL_NAMES.map(read)).catch(() => []);
        this.reset();
        for (const [labels, value] of series.flat()) this.set(labels, value);
      },
    });

  perChannel(
    {
      name: "ledgerbell_queue_depth",
      help: "Deliveries that have not ended: ready, waiting for a later time, or held for a digest.",
      labelNames: ["channel", "state"],
    },
    (channel) =>
      Promise.all(
        PENDING.map(async (state) => [{ channel, state }, await depth(db, channel, state)]),
      ),
  );
  perChannel(
    {
      name: "ledgerbell_oldest_due_delivery_age_seconds",
      help: "How long the most overdue delivery has been due.",
      labelNames: ["channel"],
    },
    async (channel) => [[{ channel }, await oldestDueAge(db, channel, clock())]],
  );
  perChannel(
    {
      name: "ledgerbell_channel_blocked",
      help: "1 while a provider refuses all messages for a reason that the operator has to fix.",
      labelNames: ["channel"],
    },
    async (channel) => {
      const query = db.selectFrom("channelProblems").select("since").where("channel", "=", channel);
      return [[{ channel }, (await query.execute()).length]];
    },
  );
}

async function depth(db: Db, channel: ChannelName, state: string): Promise<number> {
  const { rows } = await sql<{ count: number }>`
    select count(*) from deliveries where state = ${state} and channel = ${channel}`.execute(db);
  return rows[0]?.count ?? 0;
}

async function oldestDueAge(db: Db, channel: ChannelName, now: Date): Promise<number> {
  const { rows } = await sql<{ dueAt: Date | null }>`
    select least(
      (select min(due_at) from deliveries where state = 'ready' and channel = ${channel}),
      (select min(due_at) from deliveries
        where state = 'waiting' and due_at <= ${now} and channel = ${channel})
    ) as due_at`.execute(db);
  return Math.max(now.getTime() - (rows[0]?.dueAt ?? now).getTime(), 0) / SECOND;
}
