import pg from "pg";
import { SECOND } from "../clock.ts";
import type { Job } from "../loop.ts";
import { clientConfig } from "./address.ts";
import { createPool, type Backend } from "./pool.ts";

/**
 * A process that freezes inside a transaction, between statements or in the middle of a long answer,
 * would hold its locks against all the others.
 */
export const FROZEN_CLIENT_TIMEOUTS = `
  set local idle_in_transaction_session_timeout = '20s'; set local tcp_user_timeout = '20s'`;

/** Opens at most `size` connections, and one more to listen. */
export async function connectToServer(url: string, size: number): Promise<Backend> {
  const config = await clientConfig(url);
  const pool = createPool({ ...config, max: size - 1 });
  // The timeout replaces a connection that has gone silent, as after a failover.
  const forHealth = createPool({ ...config, max: 1, query_timeout: 5 * SECOND });
  return {
    pool,
    ping: () => forHealth.query("select 1"),
    listen: (onNotice) => listener(config, onNotice),
    upkeep: [],
    async close() {
      await Promise.all([pool.end(), forHealth.end()]);
    },
  };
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
