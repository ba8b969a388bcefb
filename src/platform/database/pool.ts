import type { PostgresPool, PostgresPoolClient } from "kysely";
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
  return pool;
}

/**
 * Queries by callback, because pg's own promises keep every result alive until a full collection:
 * exporting 300,000 tips adds 114 MB of memory with them, and 26 MB without.
 */
export function forKysely(pool: pg.Pool): PostgresPool {
  return {
    async connect() {
      const client = await pool.connect();
      const query = (text: string, values: unknown[]): Promise<pg.QueryResult> =>
        new Promise((resolve, reject) => {
          client.query(text, values, (error: Error | null, result) =>
            error ? reject(error) : resolve(result),
          );
        });
      // The type also has a form for cursors, which Kysely uses only when given a cursor class.
      return { query, release: client.release.bind(client) } as unknown as PostgresPoolClient;
    },
    end: () => pool.end(),
  };
}
