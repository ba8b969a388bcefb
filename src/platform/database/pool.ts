import { promisify } from "node:util";
import pg from "pg";
import type { Job } from "../loop.ts";

/** What differs between a PostgreSQL server and the embedded one. */
export interface Backend {
  pool: pg.Pool;
  /** Resolves if the database answers. On a server, it has a connection that nothing else uses. */
  ping: () => Promise<unknown>;
  /** Calls back after a commit that called `notify`. A hint only: it may be late, or never come. */
  listen(onNotice: (topic: string) => void): Job;
  /** What it needs done in the background. */
  upkeep: Job[];
  close(): Promise<void>;
}

const types = new pg.TypeOverrides();
// Ids and counts stay far below 2^53. Amounts, which do not, are numeric.
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, BigInt);

export function createPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({ ...config, types });
  // A lost connection fails its query, and the caller deals with that. With no listener, these two
  // events would also end the process.
  pool.on("error", () => undefined);
  pool.on("connect", (client) => client.on("error", () => undefined));
  pool.on("connect", answerWithLastResult);
  return pool;
}

/**
 * Where one message holds several statements, pg answers with a list that Kysely cannot read.
 *
 * This asks by callback, because pg's own promises keep every result alive until a full collection.
 * A long export would grow the heap by over 50 MB.
 */
function answerWithLastResult(client: pg.PoolClient): void {
  const query = client.query.bind(client) as (...args: unknown[]) => unknown;
  const promised = promisify(query) as (...args: unknown[]) => Promise<unknown>;
  const last = async (...args: unknown[]): Promise<unknown> =>
    [await promised(...args)].flat().at(-1);
  Object.assign(client, {
    query: (...args: unknown[]) => (typeof args.at(-1) === "function" ? query : last)(...args),
  });
}
