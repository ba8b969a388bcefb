import type { LookupFunction } from "node:net";
import { Connection } from "./connection.ts";

/** Over all origins. It bounds memory and file descriptors however many endpoints there are. */
const MAX_IDLE_CONNECTIONS = 1_024;

/**
 * Lends out connections. undici's own pool hides which one a request got, so it can neither abort
 * a request that is still connecting nor promise a fresh socket for a retry.
 */
export class ConnectionPool {
  readonly #lookup: LookupFunction;
  readonly #all = new Set<Connection>();
  readonly #idleByOrigin = new Map<string, Connection[]>();
  #idleCount = 0;

  constructor(lookup: LookupFunction) {
    this.#lookup = lookup;
  }

  /** Prefers the connection used last: it is the least likely to have been closed. */
  take(origin: string): Connection {
    const connection = this.#idleByOrigin.get(origin)?.at(-1);
    return connection && this.#removeIdle(connection) ? connection : this.takeFresh(origin);
  }

  takeFresh(origin: string): Connection {
    const connection = new Connection(origin, this.#lookup, () => this.#discardIfIdle(connection));
    this.#all.add(connection);
    return connection;
  }

  giveBack(connection: Connection): void {
    const idle = this.#idleByOrigin.get(connection.origin);
    if (idle) idle.push(connection);
    else this.#idleByOrigin.set(connection.origin, [connection]);

    if (++this.#idleCount > MAX_IDLE_CONNECTIONS) {
      const oldest = this.#idleByOrigin.values().next().value?.[0];
      if (oldest) this.#discardIfIdle(oldest);
    }
  }

  discard(connection: Connection): void {
    this.#all.delete(connection);
    void connection.destroy();
  }

  async destroy(): Promise<void> {
    await Promise.all([...this.#all].map((connection) => connection.destroy()));
  }

  #discardIfIdle(connection: Connection): void {
    if (this.#removeIdle(connection)) this.discard(connection);
  }

  #removeIdle(connection: Connection): boolean {
    const idle = this.#idleByOrigin.get(connection.origin) ?? [];
    const index = idle.lastIndexOf(connection);
    if (index < 0) return false;
    idle.splice(index, 1);
    if (idle.length === 0) this.#idleByOrigin.delete(connection.origin);
    this.#idleCount--;
    return true;
  }
}
