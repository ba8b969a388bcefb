import type { DatabaseConnection, Dialect, Driver } from "kysely";

const WRITE = /\b(?:insert\s+into|merge\s+into|update|delete\s+from|truncate)\s+"?(\w+)/gi;

/**
 * Counts this process's commits, by the tables that their statements name as targets. What a
 * cascade or a trigger changes counts for the table that set it off. A rollback counts too.
 */
export class Writes {
  readonly #commits = new Map<string, number>();
  readonly #uncommitted = new WeakMap<DatabaseConnection, Set<string>>();

  /** It has grown by the time a caller learns that its write to one of `tables` is committed. */
  version(tables: readonly string[]): number {
    return tables.reduce((sum, table) => sum + (this.#commits.get(table) ?? 0), 0);
  }

  watch(dialect: Dialect): Dialect {
    const driver = this.#watchDriver(dialect.createDriver());
    return Object.assign(dialect, { createDriver: () => driver });
  }

  /** A connection is given back when its transaction, or its one statement, has ended. */
  #watchDriver(driver: Driver): Driver {
    const acquire = driver.acquireConnection.bind(driver);
    const release = driver.releaseConnection.bind(driver);
    driver.acquireConnection = async () => {
      const connection = await acquire();
      if (!this.#uncommitted.has(connection)) this.#watchConnection(connection);
      return connection;
    };
    driver.releaseConnection = (connection) => {
      const tables = this.#uncommitted.get(connection);
      tables?.forEach((table) => this.#commits.set(table, this.version([table]) + 1));
      tables?.clear();
      return release(connection);
    };
    return driver;
  }

  #watchConnection(connection: DatabaseConnection): void {
    const tables = new Set<string>();
    this.#uncommitted.set(connection, tables);
    const execute = connection.executeQuery.bind(connection);
    connection.executeQuery = (query) => {
      for (const [, table = ""] of query.sql.matchAll(WRITE)) tables.add(table);
      return execute(query);
    };
  }
}
