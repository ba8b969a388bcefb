import type { Webhook } from "../webhooks.ts";

/** A job queue that sends webhooks. `url` is that of its empty database. */
export interface Queue {
  fill(url: string, webhooks: Webhook[]): Promise<void>;
  /** Starts sending, and returns how to stop once the jobs in hand are settled. */
  work(url: string, concurrency: number): Promise<() => Promise<unknown>>;
  /** How many attempts have a record, and how many jobs are still to be settled. */
  tally(url: string): Promise<{ recorded: number; unsettled: number }>;
}
