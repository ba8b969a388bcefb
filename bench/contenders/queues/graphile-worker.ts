import { Logger, makeWorkerUtils, run } from "graphile-worker";
import pg from "pg";
import { signedPost, type Attempt } from "../signed-post.ts";
import type { Webhook } from "../webhooks.ts";
import { CREATE_ATTEMPTS, tally } from "./attempt-log.ts";
import type { Queue } from "./queue.ts";

const logger = new Logger(() => () => undefined);

/** It deletes a job that succeeds, so the task has to write the record. */
export function graphileWorker(
  concurrentJobs: number,
  recorderOn: (pool: pg.Pool) => (attempt: Attempt) => Promise<void>,
): Queue {
  return {
    async fill(connectionString, webhooks) {
      const utils = await makeWorkerUtils({ connectionString, logger });
      await utils.migrate();
      await utils.withPgClient((client) => client.query(CREATE_ATTEMPTS));
      await utils.addJobs(webhooks.map((payload) => ({ identifier: "webhook", payload })));
      await utils.release();
    },

    async work(connectionString) {
      const record = recorderOn(new pg.Pool({ connectionString, max: 24 }));
      const runner = await run({
        logger,
        noHandleSignals: true,
        taskList: { webhook: async (payload) => record(await signedPost(payload as Webhook)) },
        // The batching of its own performance page, with a longer local queue for more jobs at once.
        preset: {
          worker: {
            connectionString,
            concurrentJobs,
            maxPoolSize: 25,
            localQueue: { size: 1000 },
            completeJobBatchDelay: 0,
            failJobBatchDelay: 0,
          },
        },
      });
      return () => runner.stop();
    },

    tally: (connectionString) => tally(new pg.Pool({ connectionString }), "graphile_worker.jobs"),
  };
}
