import { Gauge, type Registry } from "prom-client";
import { SECOND, type Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { measureQueue } from "./admin/queue.ts";
import { CHANNEL_NAMES } from "./schema.ts";

type Series<Label extends string> = [labels: Partial<Record<Label, string>>, value: number];

const PENDING = ["ready", "waiting", "held"] as const;

/** Read from the database at each scrape, so every process reports the same figures. */
export function registerQueueMetrics(
  registry: Registry,
  { db, clock }: { db: Db; clock: Clock },
): void {
  const gauge = <Label extends string>(
    options: { name: string; help: string; labelNames: Label[] },
    read: () => Promise<Series<Label>[]>,
  ): Gauge<Label> =>
    new Gauge({
      ...options,
      registers: [registry],
      async collect() {
        // Without the database these series go missing, and the rest of the scrape still works.
        const series = await read().catch(() => []);
        this.reset();
        for (const [labels, value] of series) this.set(labels, value);
      },
    });

  // A scrape collects its gauges side by side, so two of them can share one reading.
  let reading: ReturnType<typeof measureQueue> | undefined;
  const queue = (): ReturnType<typeof measureQueue> =>
    (reading ??= measureQueue(db, clock()).finally(() => (reading = undefined)));

  gauge(
    {
      name: "ledgerbell_queue_depth",
      help: "Deliveries that have not ended: ready, waiting for a later time, or held for a digest.",
      labelNames: ["channel", "state"],
    },
    async () =>
      (await queue()).channels.flatMap(({ channel, ...counts }) =>
        PENDING.map((state): Series<"channel" | "state"> => [{ channel, state }, counts[state]]),
      ),
  );
  gauge(
    {
      name: "ledgerbell_oldest_due_delivery_age_seconds",
      help: "How long the most overdue delivery has been due.",
      labelNames: ["channel"],
    },
    async () =>
      (await queue()).channels.map(({ channel, oldestDueAt }) => [
        { channel },
        oldestDueAt ? (clock().getTime() - oldestDueAt.getTime()) / SECOND : 0,
      ]),
  );
  gauge(
    {
      name: "ledgerbell_channel_blocked",
      help: "1 while a provider refuses all messages for a reason that the operator has to fix.",
      labelNames: ["channel"],
    },
    async () => {
      const problems = await db.selectFrom("channelProblems").select("channel").execute();
      const blocked = new Set(problems.map(({ channel }) => channel));
      return CHANNEL_NAMES.map((channel) => [{ channel }, Number(blocked.has(channel))]);
    },
  );
}
