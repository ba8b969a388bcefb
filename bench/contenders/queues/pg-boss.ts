import pg from "pg";
import PgBoss from "pg-boss";
import { signedPost, type Attempt } from "../signed-post.ts";
import { sendAll, type Webhook } from "../webhooks.ts";
import { CREATE_ATTEMPTS, record, tally } from "./attempt-log.ts";
import type { Queue } from "./queue.ts";

const NAME = "webhooks";
const BATCH = { batchSize: 1000, priority: false };
/** While one waits for the database, another sends. */
const LOOPS = 2;

/** Driven by `fetch` and `complete`, since `work` waits at least half a second between batches. */
export const pgBoss: Queue = {
  async fill(url, webhooks) {
    const boss = await new PgBoss(url).start();
    await boss.getDb().executeSql(CREATE_ATTEMPTS, []);
    await boss.createQueue(NAME);
    await boss.insert(webhooks.map((data) => ({ name: NAME, data })));
    await boss.stop({ graceful: false });
  },

  async work(connectionString) {
    const boss = await new PgBoss({ connectionString, supervise: false, schedule: false }).start();
    const pool = new pg.Pool({ connectionString });

    async function loop(): Promise<void> {
      const next = (): Promise<PgBoss.Job<Webhook>[]> => boss.fetch(NAME, BATCH);
      for (let jobs = await next(); jobs.length > 0; jobs = await next()) {
        const attempts: Attempt[] = [];
        await sendAll(jobs, async ({ data }) => attempts.push(await signedPost(data)));
        await record(pool, attempts);
        await boss.complete(
          NAME,
          jobs.map(({ id }) => id),
        );
      }
    }
    const loops = Promise.all(Array.from({ length: LOOPS }, loop));
    return () => loops;
  },

  tally: (connectionString) =>
    tally(new pg.Pool({ connectionString }), "pgboss.job where state <> 'completed'"),
};
