import { sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { openDatabase } from "../../src/platform/database/database.ts";
import { FROZEN_CLIENT_TIMEOUTS } from "../../src/platform/database/server.ts";
import { serverUrl } from "../support/database-server.ts";
import { freshStorage } from "../support/database.ts";
import { startRelay } from "../support/relay.ts";

// PostgreSQL can limit an unread answer only where the system has TCP_USER_TIMEOUT.
it.runIf(serverUrl && process.platform === "linux")(
  "frees the locks of a process that froze, between statements or in a long answer",
  async () => {
    const storage = await freshStorage();
    const relay = await startRelay(storage.DATABASE_URL);
    const frozen = await openDatabase({ ...storage, DATABASE_URL: relay.url });
    const { db, close } = await openDatabase(storage);
    onTestFinished(close);

    let thaw;
    const idle = frozen.db.transaction().execute(async (tx) => {
      await sql`select pg_advisory_xact_lock(1)`.execute(tx);
      await new Promise((resolve) => (thaw = resolve));
    });
    await expect.poll(() => thaw).toBeDefined();
    // Opens the second connection while answers still arrive.
    await sql`select 1`.execute(frozen.db);
    relay.make("frozen");
    const unread = sql`${sql.raw(FROZEN_CLIENT_TIMEOUTS)}; select pg_advisory_xact_lock(2);
      select repeat('x', 1000000) from generate_series(1, 100)`.execute(frozen.db);
    onTestFinished(async () => {
      relay.make("cut");
      thaw();
      await Promise.allSettled([idle, unread]);
      await frozen.close();
    });

    const held = sql`
      select objid::integer from pg_locks join pg_database on oid = database
      where locktype = 'advisory' and datname = current_database() order by objid`;
    const locks = async () => (await held.execute(db)).rows.map(({ objid }) => objid);
    await expect.poll(locks).toEqual([1, 2]);
    await expect.poll(locks, { timeout: 40_000, interval: 250 }).toEqual([]);
  },
);
