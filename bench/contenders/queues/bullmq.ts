import { Queue as BullQueue, Worker } from "bullmq";
import { signedPost } from "../signed-post.ts";
import type { Webhook } from "../webhooks.ts";
import type { Queue } from "./queue.ts";

const NAME = "webhooks";

/** A completed job keeps what its handler returned, so the record costs no call of its own. */
export const bullmq: Queue = {
  async fill(url, webhooks) {
    const queue = new BullQueue(NAME, { connection: { url } });
    await queue.addBulk(webhooks.map((data) => ({ name: NAME, data, opts: { attempts: 8 } })));
    await queue.close();
  },

  async work(url, concurrency) {
    const worker = new Worker<Webhook>(NAME, ({ data }) => signedPost(data), {
      connection: { url, enableAutoPipelining: true },
      concurrency,
    });
    await worker.waitUntilReady();
    return () => worker.close();
  },

  async tally(url) {
    const queue = new BullQueue(NAME, { connection: { url } });
    const recorded = await queue.getCompletedCount();
    const unsettled = await queue.getJobCountByTypes("waiting", "active", "delayed", "failed");
    await queue.close();
    return { recorded, unsettled };
  },
};
