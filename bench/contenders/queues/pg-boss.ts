import pLimit from "p-limit";
import PgBoss from "pg-boss";
import { signedPost, type Attempt } from "../signed-post.ts";
import type { Webhook } from "../webhooks.ts";
import type { Queue } from "./queue.ts";

const NAME = "webhooks";
const BATCH = { batchSize: 1000, priority: false };

/** It has one index, where ours has three. */
const CREATE_ATTEMPTS = `
  create table attempts (
    id bigint generated always as identity primary key,
    event_id text, attempted_at timestamptz, duration_ms int, status_code int, response text
  )`;
const RECORD_ATTEMPTS = `
  insert into attempts (event_id, attempted_at, duration_ms, status_code, response)
  select * from unnest($1::text[], $2::timestamptz[], $3::int[], $4::int[], $5::text[])`;
const COLUMNS = ["eventId", "attemptedAt", "durationMs", "statusCode", "response"] as const;

/** Driven by `fetch` and `complete`, since `work` waits at least half a second between batches. */
export const pgBoss: Queue = {
  async fill(url, webhooks) {
    const boss = await start(url);
    await boss.getDb().executeSql(CREATE_ATTEMPTS, []);
    await boss.createQueue(NAME);
    await boss.insert(webhooks.map((data) => ({ name: NAME, data })));
    await boss.stop({ graceful: false });
  },

  async work(url, concurrency) {
    const boss = await start(url);
    const limit = pLimit(concurrency);

    async function loop(): Promise<void> {
      const next = (): Promise<PgBoss.Job<Webhook>[]> => boss.fetch(NAME, BATCH);
      for (let jobs = await next(); jobs.length > 0; jobs = await next()) {
        const attempts: Attempt[] = await limit.map(jobs, ({ data }) => signedPost(data));
        const values = COLUMNS.map((column) => attempts.map((attempt) => attempt[column]));
        await boss.getDb().executeSql(RECORD_ATTEMPTS, values);
        await boss.complete(
          NAME,
          jobs.map(({ id }) => id),
        );
      }
    }
    // While one loop waits for the database, the others have enough in hand to fill every slot.
    const length = 1 + Math.ceil((2 * concurrency) / BATCH.batchSize);
    const loops = Promise.all(Array.from({ length }, loop));
    return () => loops;
  },

  async tally(url) {
    const boss = await start(url);
    const count = async (rows: string): Promise<number> =>
      (await boss.getDb().executeSql(`select from ${rows}`, [])).rows.length;
    const recorded = await count("attempts");
    const unsettled = await count("pgboss.job where state <> 'completed'");
    await boss.stop({ graceful: false });
    return { recorded, unsettled };
  },
};

function start(connectionString: string): Promise<PgBoss> {
  return new PgBoss({ connectionString, supervise: false, schedule: false }).start();
}
