import {
  CompiledQuery,
  PostgresDialect,
  PostgresDriver,
  type DatabaseConnection,
  type TransactionSettings,
} from "kysely";
import pg from "pg";
import { SECOND } from "../clock.ts";
import type { Job } from "../loop.ts";
import { clientConfig } from "./address.ts";
import type { Backend } from "./database.ts";
import { createPool } from "./pool.ts";

export async function connectToServer(url: string): Promise<Backend> {
  const config = await clientConfig(url);
  const pool = createPool({ ...config, max: 10 });
  return {
    dialect: Object.assign(new PostgresDialect({ pool }), {
      createDriver: () => new ImpatientDriver({ pool }),
    }),
    listen: (onNotice) => listener(config, onNotice),
    upkeep: [],
    close: () => pool.end(),
  };
}

/**
 * A process that freezes inside a transaction, between statements or in the middle of a long answer,
 * would hold its locks against all the others. The limits are set for each transaction, because a
 * pooler does not keep the settings of a session.
 */
export const IMPATIENCE = `
  set local idle_in_transaction_session_timeout = '20s'; set local tcp_user_timeout = '20s'`;

class ImpatientDriver extends PostgresDriver {
  override async beginTransaction(
    connection: DatabaseConnection,
    { isolationLevel = "read committed", accessMode = "read write" }: TransactionSettings,
  ): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(`begin isolation level ${isolationLevel} ${accessMode}; ${IMPATIENCE}`),
    );
  }
}

/** LISTEN belongs to a session, so it gets a connection of its own, replaced whenever it ends. */
function listener(config: pg.ClientConfig, onNotice: (topic: string) => void): Job {
  let current: pg.Client | undefined;
  return {
    name: "database listener",
    async runOnce() {
      if (current) return SECOND;
      const client = new pg.Client(config);
      client.on("notification", ({ payload }) => onNotice(payload ?? ""));
      client.on("error", () => void client.end());
      client.on("end", () => {
        if (current === client) current = undefined;
      });
      try {
        await client.connect();
        await client.query("listen ledgerbell");
      } catch (error) {
        await client.end();
        throw error;
      }
      current = client;
      return SECOND;
    },
    async finish() {
      await current?.end();
    },
  };
}
