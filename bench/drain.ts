import type { Postgres } from "../scripts/postgres.ts";
import { startRedis } from "../scripts/redis.ts";
import { queues, type QueueName } from "./contenders/queues/all.ts";
import { webhooksFor } from "./contenders/webhooks.ts";
import { startChild } from "./harness/child.ts";
import { compare, whole, type Rival } from "./harness/compare.ts";
import {
  drainRate,
  ENDPOINTS,
  loopRate,
  receivedRate,
  setUp,
  WEBHOOKS,
  type Backlog,
} from "./harness/draining.ts";
import { startReceiver } from "./harness/receiver.ts";
import { emptyDatabase, expectCount, onServer, query, setStage, TIDY_UP } from "./harness/stage.ts";

export async function drain(postgres: Postgres, scale: number): Promise<void> {
  const [stage, receiver] = [await setStage(), await startReceiver()];
  const backlog = { receiver, count: Math.ceil(WEBHOOKS * scale), creators: ENDPOINTS };

  const onRedis = (name: QueueName, target: number): Rival => ({
    name,
    target,
    async run() {
      const redis = await startRedis({ appendonly: "yes", appendfsync: "always" });
      await fill(name, redis.url, backlog);
      return queueRate(name, redis.url, backlog).finally(() => redis.stop());
    },
  });
  const onPostgres = (name: QueueName, target: number): Rival => ({
    name,
    target,
    async run() {
      const url = await emptyDatabase(postgres);
      await fill(name, url, backlog);
      for (const statement of TIDY_UP) await query(url, statement);
      return queueRate(name, url, backlog);
    },
  });

  await compare(
    `Draining ${whole(backlog.count)} webhooks to ${ENDPOINTS} endpoints`,
    async () => drainRate(await setUp(stage, onServer(postgres), backlog), backlog),
    [
      onRedis("BullMQ", 2),
      onPostgres("graphile-worker, an insert a job", 3),
      onPostgres("graphile-worker, grouped inserts", 3),
      onPostgres("pg-boss, in batches", 1.2),
      { name: "bare undici loop", run: () => loopRate("bare-loop", backlog), target: 0.7 },
      { name: "bare loop that signs", run: () => loopRate("signing-loop", backlog) },
    ],
  );
  receiver.close();
  await stage.close();
}

function fill(name: QueueName, url: string, { receiver, count, creators }: Backlog): Promise<void> {
  return queues[name].fill(url, webhooksFor(receiver.url, count, creators));
}

async function queueRate(name: QueueName, url: string, backlog: Backlog): Promise<number> {
  const worker = startChild(new URL("contenders/queue-worker.ts", import.meta.url), [name, url]);
  const rate = await receivedRate(backlog, worker);
  const { recorded, unsettled } = await queues[name].tally(url);
  expectCount(`attempts were recorded by ${name}`, recorded, backlog.count);
  expectCount(`jobs were left by ${name}`, unsettled, 0);
  return rate;
}
