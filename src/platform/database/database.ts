import {
  CamelCasePlugin,
  CompiledQuery,
  Kysely,
  PostgresDialect,
  PostgresDriver,
  sql,
  type DatabaseConnection,
  type Driver,
  type PostgresPool,
  type TransactionSettings,
} from "kysely";
import { DEFAULT_POOL_SIZE } from "../config/groups/server.ts";
import type { Sealed } from "../secrets/vault.ts";
import { forKysely, type Backend } from "./pool.ts";
import { REQUEST_TIMEOUTS, RequestDriver } from "./requests.ts";
import { connectToServer, FROZEN_CLIENT_TIMEOUTS } from "./server.ts";

/** Each part adds its own tables to this interface, beside the migration that creates them. */
export interface Tables {
  installation: { networkPassphrase: string; keyCheck: Sealed };
}

/** The pool or a transaction. Columns are snake_case in SQL and camelCase in results. */
export type Db = Kysely<Tables>;

export interface Database extends Omit<Backend, "pool"> {
  /** For background work, commands and the operator. It waits for as long as the work takes. */
  db: Db;
  /** For requests: half of the connections at most, with timeouts. */
  requestDb: Db;
  /** How many transactions this process has committed. Each write of a request is one. */
  commitCount: () => number;
}

export async function openDatabase({
  DATABASE_URL: url,
  DATABASE_POOL_SIZE: size = DEFAULT_POOL_SIZE,
  DATA_DIR: dataDir,
}: {
  DATABASE_URL?: string;
  DATABASE_POOL_SIZE?: number;
  DATA_DIR: string;
}): Promise<Database> {
  const { pool: pgPool, ...backend } = url
    ? await connectToServer(url, size)
    : await (await import("./embedded.ts")).openEmbedded(dataDir);
  const pool = forKysely(pgPool);
  let commits = 0;
  // The embedded database has no other client to wait for, and cannot interrupt a statement.
  const driver = (...timeouts: string[]): Driver =>
    new TransactionDriver(pool, url ? timeouts : [], () => (commits += 1));
  const forRequests = driver(FROZEN_CLIENT_TIMEOUTS, REQUEST_TIMEOUTS);
  return {
    ...backend,
    db: createDb(pool, driver(FROZEN_CLIENT_TIMEOUTS)),
    requestDb: createDb(pool, new RequestDriver(forRequests, url ? Math.floor(size / 2) : 1)),
    commitCount: () => commits,
  };
}

function createDb(pool: PostgresPool, driver: Driver): Db {
  return new Kysely<Tables>({
    dialect: Object.assign(new PostgresDialect({ pool }), { createDriver: () => driver }),
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
  });
}

/** Sets timeouts for each transaction, because a pooler does not keep the settings of a session. */
class TransactionDriver extends PostgresDriver {
  readonly #timeouts: string[];
  readonly #onCommit: () => void;

  constructor(pool: PostgresPool, timeouts: string[], onCommit: () => void) {
    super({ pool });
    this.#timeouts = timeouts;
    this.#onCommit = onCommit;
  }

  override async beginTransaction(
    connection: DatabaseConnection,
    { isolationLevel = "read committed", accessMode = "read write" }: TransactionSettings,
  ): Promise<void> {
    const begin = `begin isolation level ${isolationLevel} ${accessMode}`;
    await connection.executeQuery(CompiledQuery.raw([begin, ...this.#timeouts].join("; ")));
  }

  override commitTransaction(connection: DatabaseConnection): Promise<void> {
    // A commit whose answer is lost may have happened all the same.
    return super.commitTransaction(connection).finally(this.#onCommit);
  }
}

/** Joins the caller's transaction, or opens one. */
export function atomically<Result>(db: Db, work: (tx: Db) => Promise<Result>): Promise<Result> {
  return db.isTransaction ? work(db) : db.transaction().execute(work);
}

/** Wakes listeners in every process once the surrounding transaction commits. */
export async function notify(db: Db, topic: string): Promise<void> {
  await sql`select pg_notify('ledgerbell', ${topic})`.execute(db);
}
