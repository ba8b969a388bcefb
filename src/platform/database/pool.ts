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
  pool.on("connect", answerWithLastResult);
  return pool;
}

/** Where one message holds several statements, pg answers with a list that Kysely cannot read. */
function answerWithLastResult(client: pg.PoolClient): void {
  const query = client.query.bind(client) as (...args: unknown[]) => unknown;
  Object.assign(client, {
    query: async (...args: unknown[]) => [await query(...args)].flat().at(-1),
  });
}
