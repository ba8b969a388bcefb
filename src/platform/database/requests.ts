import type {
  CompiledQuery,
  DatabaseConnection,
  Driver,
  QueryResult,
  TransactionSettings,
} from "kysely";
import pLimit, { type LimitFunction } from "p-limit";
import pg from "pg";
import { SECOND } from "../clock.ts";

const LOCK_TIMEOUT = 5 * SECOND;
/** For one statement, and for the wait for a connection. */
const TIMEOUT = 10 * SECOND;

/** What a server applies to each transaction of a request. */
export const REQUEST_TIMEOUTS = `
  set local lock_timeout = ${LOCK_TIMEOUT}; set local statement_timeout = ${TIMEOUT}`;

/** SQLSTATEs: `lock_not_available` and `query_canceled`. */
const TIMED_OUT = ["55P03", "57014"];

/** Statements that may write, or wait for a row. */
const LOCKS_ROWS = /\b(?:insert|update|delete|merge|for (?:key )?share)\b/i;

class DatabaseTimeout extends Error {}

export function isDatabaseTimeout(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return TIMED_OUT.includes(error.code ?? "");
  return error instanceof DatabaseTimeout;
}

/**
 * Lends requests at most `most` of the pool's connections, so that background work always has the
 * rest, and lets no request wait for the database without end.
 */
export class RequestDriver implements Driver {
  readonly #driver: Driver;
  readonly #limit: LimitFunction;

  constructor(driver: Driver, most: number) {
    this.#driver = driver;
    this.#limit = pLimit(most);
  }

  init(): Promise<void> {
    return this.#driver.init();
  }

  async acquireConnection(): Promise<RequestConnection> {
    let isWanted = true;
    const acquired = new Promise<RequestConnection>((resolve, reject) => {
      this.#limit(async () => {
        if (!isWanted) return;
        const pooled = await this.#driver.acquireConnection();
        await new Promise<void>((release) => {
          if (isWanted) resolve(new RequestConnection(this.#driver, pooled, release));
          else release();
        });
        await this.#driver.releaseConnection(pooled);
      }).catch(reject);
    });
    return withTimeout(acquired, "No connection became free in time.", () => (isWanted = false));
  }

  beginTransaction(connection: RequestConnection, settings: TransactionSettings): Promise<void> {
    connection.isInTransaction = true;
    return this.#driver.beginTransaction(connection.pooled, settings);
  }

  commitTransaction(connection: RequestConnection): Promise<void> {
    return this.#driver.commitTransaction(connection.pooled);
  }

  rollbackTransaction(connection: RequestConnection): Promise<void> {
    return this.#driver.rollbackTransaction(connection.pooled);
  }

  releaseConnection(connection: RequestConnection): Promise<void> {
    connection.release();
    return Promise.resolve();
  }

  destroy(): Promise<void> {
    return this.#driver.destroy();
  }
}

/**
 * Behind a pooler, only a transaction can have timeouts. A lone write therefore gets one, which
 * also undoes it when it times out. A lone read is spared those two round trips, and is timed here.
 */
class RequestConnection implements DatabaseConnection {
  readonly pooled: DatabaseConnection;
  isInTransaction = false;
  readonly #driver: Driver;
  readonly #release: () => void;
  #lastRead: Promise<unknown> = Promise.resolve();

  constructor(driver: Driver, pooled: DatabaseConnection, release: () => void) {
    this.#driver = driver;
    this.pooled = pooled;
    this.#release = release;
  }

  executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.isInTransaction) return this.pooled.executeQuery(query);
    if (LOCKS_ROWS.test(query.sql)) return this.#inOwnTransaction(query);
    const read = this.pooled.executeQuery<Row>(query);
    this.#lastRead = read;
    return withTimeout(read, "A query was not answered in time.");
  }

  streamQuery<Row>(query: CompiledQuery, size?: number): AsyncIterableIterator<QueryResult<Row>> {
    return this.pooled.streamQuery(query, size);
  }

  /** A read that timed out still runs on the server, so it keeps its connection until it ends. */
  release(): void {
    this.#lastRead.then(this.#release, this.#release);
  }

  async #inOwnTransaction<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    try {
      await this.#driver.beginTransaction(this.pooled, {});
      const result = await this.pooled.executeQuery<Row>(query);
      await this.#driver.commitTransaction(this.pooled);
      return result;
    } catch (error) {
      // The driver discards a connection that cannot roll back, and the first error says more.
      await this.#driver.rollbackTransaction(this.pooled).catch(() => undefined);
      throw error;
    }
  }
}

function withTimeout<Result>(
  work: Promise<Result>,
  message: string,
  onTimeout?: () => void,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      onTimeout?.();
      reject(new DatabaseTimeout(message));
    }, TIMEOUT);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
