import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../scripts/postgres.ts";
import { startRedis } from "../scripts/redis.ts";
import { freePort } from "../src/sandbox/free-port.ts";
import { queues, type QueueName } from "./contenders/queues/all.ts";
import { webhooksFor } from "./contenders/webhooks.ts";
import { messageFrom, startChild, stopChild } from "./harness/child.ts";
import { compare, report, verdict, whole, type Rival } from "./harness/compare.ts";
import { startDelayingRelay } from "./harness/delaying-relay.ts";
import { drainRate, receivedRate, setUp, type Backlog } from "./harness/draining.ts";
import { startReceiver, type ReceiverOptions } from "./harness/receiver.ts";
import {
  emptyDatabase,
  expectCount,
  onServer,
  query,
  setStage,
  TIDY_UP,
  type Stage,
} from "./harness/stage.ts";

type Peer = QueueName | "no queue";

interface Case extends ReceiverOptions {
  title: string;
  count: number;
  endpoints: number;
  batchSize?: number;
  databaseDelayMs?: number;
  /** The faster of two concurrencies, for each. `BENCH_CONCURRENCY=64,256` tries others. */
  peers?: Record<Peer, number>;
}

const HEALTH_TARGET_MS = 100;
const BATCH_TARGET = 5;

const hundred = { count: 40_000, endpoints: 100, origins: 100, delayMs: 100 };
const cases: Record<string, Case> = {
  one: {
    title: "one receiver that answers at once",
    count: 40_000,
    endpoints: 100,
    peers: { BullMQ: 256, "pg-boss, in batches": 64, "no queue": 64 },
  },
  hundred: {
    ...hundred,
    title: "100 receivers that answer in 100 ms",
    peers: { BullMQ: 1000, "pg-boss, in batches": 600, "no queue": 1000 },
  },
  batches: { ...hundred, title: "the same, in batches of 100", count: 200_000, batchSize: 100 },
  "far-database": {
    ...hundred,
    title: "the same, with the database 5 ms away",
    databaseDelayMs: 5,
  },
  origins: {
    ...hundred,
    title: "2,000 receivers that answer in 100 ms",
    endpoints: 2000,
    origins: 2000,
  },
  busy: { title: "one endpoint that answers in 100 ms", count: 10_000, endpoints: 1, delayMs: 100 },
};

/** `BENCH_CASE=one,hundred` chooses cases, and `BENCH_PEERS=0` leaves the peers out. */
export async function delivery(postgres: Postgres, scale: number): Promise<void> {
  const stage = await setStage();
  let bestPeer: number | undefined;
  for (const name of process.env.BENCH_CASE?.split(",") ?? Object.keys(cases)) {
    const chosen = cases[name];
    if (!chosen) throw new Error(`Choose BENCH_CASE from: ${Object.keys(cases).join(", ")}.`);
    const receiver = await startReceiver(chosen);
    const count = Math.ceil(chosen.count * scale);
    const backlog = { receiver, count, creators: chosen.endpoints };
    const slowestHealth: number[] = [];
    const handshakes: number[] = [];
    const [ours = 0, ...theirs] = await compare(
      `${whole(count)} events over TLS to ${chosen.title} (${name})`,
      () =>
        ourRate(postgres, stage, chosen, backlog, slowestHealth).finally(() =>
          handshakes.push(receiver.handshakes()),
        ),
      rivalsOf(chosen, postgres, backlog),
    );
    report("our handshakes", handshakes, "");
    report("health's slowest answer", slowestHealth, "ms", HEALTH_TARGET_MS);
    if (name === "hundred" && theirs.length > 0) bestPeer = Math.max(...theirs);
    if (chosen.batchSize && bestPeer) {
      const ratio = ours / bestPeer;
      const aim = `target ${BATCH_TARGET}: ${verdict(ratio >= BATCH_TARGET)}`;
      console.log(`  ours is ${ratio.toFixed(2)} times the best peer without batches, ${aim}`);
    }
    receiver.close();
  }
  await stage.close();
}

async function ourRate(
  postgres: Postgres,
  stage: Stage,
  { batchSize, databaseDelayMs }: Case,
  backlog: Backlog,
  slowestHealth: number[],
): Promise<number> {
  const environment = await setUp(stage, onServer(postgres), backlog);
  const url = environment.DATABASE_URL ?? "";
  if (batchSize) await query(url, `update endpoints set batch_size = ${batchSize}`);
  const relay = databaseDelayMs ? await startDelayingRelay(url, databaseDelayMs) : undefined;
  const PORT = String(await freePort());
  const probe = startChild(new URL("harness/health-probe.ts", import.meta.url), [PORT]);
  try {
    return await drainRate({ ...environment, PORT, DATABASE_URL: relay?.url ?? url }, backlog, {
      // So many events fit in flight as batches that the last may arrive long before it is recorded.
      until: batchSize ? () => untilSettled(url) : undefined,
      async beforeStop() {
        probe.send("report");
        slowestHealth.push(Number(await messageFrom<string>(probe)));
      },
    });
  } finally {
    relay?.close();
    await stopChild(probe);
  }
}

async function untilSettled(url: string): Promise<void> {
  const unsettled = "select from deliveries where state = 'ready' limit 1";
  while ((await query(url, unsettled)).length > 0) await sleep(50);
}

function rivalsOf({ peers }: Case, postgres: Postgres, backlog: Backlog): Rival[] {
  if (!peers || process.env.BENCH_PEERS === "0") return [];
  return (Object.entries(peers) as [Peer, number][]).flatMap(([peer, best]) =>
    (process.env.BENCH_CONCURRENCY?.split(",") ?? [String(best)]).map((concurrency) => ({
      name: `${peer}, ${concurrency} at once`,
      target: peer === "no queue" ? undefined : 1,
      run: () =>
        peer === "no queue"
          ? loopRate(concurrency, backlog)
          : queueRate(peer, concurrency, postgres, backlog),
    })),
  );
}

function loopRate(concurrency: string, backlog: Backlog): Promise<number> {
  const { receiver, count, creators } = backlog;
  const args = [concurrency, String(count), String(creators), ...receiver.urls];
  const script = new URL("contenders/no-queue.ts", import.meta.url);
  return receivedRate(backlog, startChild(script, args, receiver.trust));
}

async function queueRate(
  name: QueueName,
  concurrency: string,
  postgres: Postgres,
  backlog: Backlog,
): Promise<number> {
  const { receiver, count, creators } = backlog;
  const redis =
    name === "BullMQ" ? await startRedis({ appendonly: "yes", appendfsync: "always" }) : undefined;
  try {
    const url = redis?.url ?? (await emptyDatabase(postgres));
    await queues[name].fill(url, webhooksFor(receiver.urls, count, creators));
    if (!redis) for (const statement of TIDY_UP) await query(url, statement);
    const script = new URL("contenders/queue-worker.ts", import.meta.url);
    const worker = startChild(script, [name, url, concurrency], receiver.trust);
    const rate = await receivedRate(backlog, worker);
    const { recorded, unsettled } = await queues[name].tally(url);
    expectCount(`attempts were recorded by ${name}`, recorded, count);
    expectCount(`jobs were left by ${name}`, unsettled, 0);
    return rate;
  } finally {
    await redis?.stop();
  }
}
