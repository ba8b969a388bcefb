import { groupRecorder, record } from "./attempt-log.ts";
import { bullmq } from "./bullmq.ts";
import { graphileWorker } from "./graphile-worker.ts";
import { pgBoss } from "./pg-boss.ts";

export const queues = {
  BullMQ: bullmq,
  "graphile-worker, an insert a job": graphileWorker(100, (pool) => (one) => record(pool, [one])),
  "graphile-worker, grouped inserts": graphileWorker(250, groupRecorder),
  "pg-boss, in batches": pgBoss,
};

export type QueueName = keyof typeof queues;
