import type pg from "pg";
import type { Attempt } from "../signed-post.ts";

/** It has one index, where ours has three. */
export const CREATE_ATTEMPTS = `
  create table attempts (
    id bigint generated always as identity primary key,
    event_id text, attempted_at timestamptz, duration_ms int, status_code int, response text
  )`;

const COLUMNS = ["eventId", "attemptedAt", "durationMs", "statusCode", "response"] as const;

export async function record(pool: pg.Pool, attempts: Attempt[]): Promise<void> {
  await pool.query({
    name: "record",
    text: `
      insert into attempts (event_id, attempted_at, duration_ms, status_code, response)
      select * from unnest($1::text[], $2::timestamptz[], $3::int[], $4::int[], $5::text[])`,
    values: COLUMNS.map((column) => attempts.map((attempt) => attempt[column])),
  });
}

/** Attempts that end during one insert share the next. Each caller waits for its commit. */
export function groupRecorder(pool: pg.Pool): (attempt: Attempt) => Promise<void> {
  const waiting: Attempt[] = [];
  let committed = Promise.resolve();
  return (attempt) => {
    if (waiting.push(attempt) === 1) {
      committed = committed.then(() => record(pool, waiting.splice(0)));
    }
    return committed;
  };
}

export async function tally(
  pool: pg.Pool,
  unsettledJobs: string,
): Promise<{ recorded: number; unsettled: number }> {
  const count = async (rows: string): Promise<number> =>
    (await pool.query(`select from ${rows}`)).rows.length;
  const counts = { recorded: await count("attempts"), unsettled: await count(unsettledJobs) };
  await pool.end();
  return counts;
}
