import { existsSync, statfsSync, writeSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { createPgConfig } from "@electric-sql/pglite/node-postgres";
import type pg from "pg";
import { lock } from "proper-lockfile";
import { DAY, SECOND } from "../clock.ts";
import type { Job } from "../loop.ts";
import { messageOf, OperatorError } from "../operator-error.ts";
import { createPool, type Backend } from "./pool.ts";
import { SyncedFileSystem } from "./synced-file-system.ts";

const LOCK_STALE_AFTER = 5 * SECOND;

/** Two segments of the write-ahead log: with less, recovery itself may find no room. */
const LEAST_FREE_MB = 32;
const NO_ROOM = /no space left|quota exceeded/i;

export function openEmbedded(dataDir: string): Promise<Backend> {
  return open(dataDir).catch((error: unknown) => {
    if (error instanceof OperatorError) throw error;
    // PGlite's own errors do not say what went wrong, so the disk is asked.
    throw NO_ROOM.test(messageOf(error)) || isFull(dataDir) ? diskFull(dataDir) : error;
  });
}

async function open(dataDir: string): Promise<Backend> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const folder = resolve(dataDir, "postgres");
  const unlock = await lockFolder(folder);
  if (!existsSync(folder)) await create(folder);

  const pglite = await start(folder);
  // The one connection is the database itself, so it never idles out.
  const pool = createPool(Object.assign(createPgConfig(pglite), { max: 1, idleTimeoutMillis: 0 }));
  pool.on("connect", yieldBeforeQueries);
  return {
    pool,
    ping: () => pool.query("select 1"),
    listen(onNotice) {
      pglite.onNotification((_channel, topic) => onNotice(topic));
      return {
        name: "database listener",
        runOnce: () => pool.query("listen ledgerbell").then(() => DAY),
      };
    },
    upkeep: [vacuum(pool)],
    async close() {
      // After a failed query, the driver still has a message on its way to PGlite.
      await pool.query("select 1");
      await pool.end();
      await pglite.close();
      await unlock();
    },
  };
}

/**
 * PGlite runs on this thread and answers without a turn of the event loop. A run of queries would
 * keep every socket unread, until requests that were answered in time had passed their deadlines.
 */
function yieldBeforeQueries(client: pg.PoolClient): void {
  const query = client.query.bind(client) as (...args: unknown[]) => unknown;
  Object.assign(client, { query: (...args: unknown[]) => nextTurn().then(() => query(...args)) });
}

/** Made aside and then renamed, so that a first start cut short leaves no half database. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  // PGlite's files are open to all, and DATA_DIR may be a folder that others can enter.
  await mkdir(draft, { mode: 0o700 });
  await (await start(draft)).close();
  await rename(draft, folder);
}

function start(folder: string): Promise<PGlite> {
  return PGlite.create({
    fs: new SyncedFileSystem(folder),
    onStderr(line) {
      exitIfStopped(dirname(folder), line);
      return false;
    },
    // -F turns syncing off, and the default method, fdatasync, is one that Emscripten ignores.
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
      ...["-c", "wal_sync_method=fsync"],
      // With the default of 100, analyzing a large table blocks the process ten times as long.
      ...["-c", "default_statistics_target=10"],
      ...["-c", "log_min_messages=fatal", "-c", "log_line_prefix="],
    ],
  });
}

/**
 * After these messages PostgreSQL ends, and its supervisor starts it again. PGlite has none: its
 * next query never returns, and may block this thread, so nothing can be closed in good order.
 */
function exitIfStopped(dataDir: string, logLine: string): void {
  const cause = /^(?:PANIC|FATAL): +(.*)/.exec(logLine)?.[1];
  if (cause === undefined) return;
  const problem =
    NO_ROOM.test(cause) || isFull(dataDir)
      ? diskFull(dataDir).message
      : `The embedded database in ${resolve(dataDir)} has stopped: ${cause}.`;
  try {
    writeSync(process.stderr.fd, `${problem}\n`);
  } finally {
    process.exit(1);
  }
}

function isFull(dataDir: string): boolean {
  if (!existsSync(dataDir)) return false;
  const { bavail, bsize } = statfsSync(dataDir);
  return bavail * bsize < LEAST_FREE_MB * 2 ** 20;
}

function diskFull(dataDir: string): OperatorError {
  return new OperatorError(
    `The disk that holds ${resolve(dataDir)} is full, so the embedded database cannot write. ` +
      "Free some space, but not in its folder postgres, and start again. Nothing stored is lost.",
  );
}

/** PGlite lets two processes open one folder, which corrupts it. */
async function lockFolder(folder: string): Promise<() => Promise<void>> {
  try {
    return await lock(folder, {
      realpath: false,
      stale: LOCK_STALE_AFTER,
      update: SECOND,
      // Long enough for the lock of a killed process to go stale.
      retries: { retries: 28, factor: 1, minTimeout: 250 },
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    throw new OperatorError(
      `Another process is using the embedded database in ${folder}. ` +
        "Stop it, or set DATABASE_URL to share a PostgreSQL server between processes.",
    );
  }
}

/**
 * PGlite has no autovacuum and no checkpointer, so this does their work. Each statement blocks the
 * process, and takes as long as what changed since the last: frequent runs keep each one short.
 */
function vacuum(pool: pg.Pool): Job {
  return {
    name: "vacuum",
    async runOnce() {
      await pool.query("select pg_stat_force_next_flush()");
      const { rows } = await pool.query<{ statement: string }>(`
        select 'vacuum ' || relid::regclass as statement from pg_stat_user_tables
        where n_dead_tup + n_ins_since_vacuum > 50 + least(n_live_tup / 5, 20000)
        union all
        select 'analyze ' || relid::regclass from pg_stat_user_tables
        where n_mod_since_analyze > 50 + n_live_tup / 10
        union all
        select 'checkpoint' from pg_control_checkpoint()
        where pg_current_wal_lsn() - redo_lsn > pg_size_bytes('8 MB')`);
      for (const { statement } of rows) await pool.query(statement);
      return 10 * SECOND;
    },
  };
}
