import { bullmq } from "./bullmq.ts";
import { pgBoss } from "./pg-boss.ts";

export const queues = { BullMQ: bullmq, "pg-boss, in batches": pgBoss };

export type QueueName = keyof typeof queues;
