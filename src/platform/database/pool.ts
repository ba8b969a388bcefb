import { promisify } from "node:util";
import pg from "pg";

const types = new pg.TypeOverrides();
// Ids and counts stay far below 2^53. Amounts, which do not, are numeric.
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, BigInt);

export function createPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({ ...config, types });
  // A lost connection fails its query, and the caller deals with that. Unheard, these two events
  // would also end the process.
  pool.on("error", () => undefined);
  pool.on("connect", (client) => client.on("error", () => undefined));
  pool.on("connect", queryByCallback);
  return pool;
}

/**
 * pg's own promises hang on a closure that V8 allocates in the old generation, which keeps every
 * result alive until a full collection. A long export would grow the heap by over 100 MB.
 */
function queryByCallback(client: pg.PoolClient): void {
  const query = client.query.bind(client) as (...args: unknown[]) => unknown;
  const promised = promisify(query) as typeof query;
  Object.assign(client, {
    query: (...args: unknown[]) => (typeof args.at(-1) === "function" ? query : promised)(...args),
  });
}
