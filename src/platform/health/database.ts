import fs from "node:fs/promises";
import { sql } from "kysely";
import { Gauge, type Registry } from "prom-client";
import type { Db } from "../database/database.ts";
import { figure } from "../words.ts";
import { fault, ok, warning, type Check, type CheckParts, type Finding } from "./check.ts";
import { probe } from "./probes.ts";

const MEGABYTE = 1024 * 1024;
const LITTLE_ROOM = 512 * MEGABYTE;
/** Four segments of the write-ahead log. The database stops when it cannot make the next one. */
const TOO_LITTLE_ROOM = 64 * MEGABYTE;

/** In transactions. A busy dispatcher commits this many in about a minute. */
const OLD_SNAPSHOT = 10_000;

export function databaseCheck({ db }: CheckParts): Check {
  return {
    name: "database",
    title: "Database",
    async run() {
      let age = 0;
      const { error } = await probe(async () => (age = await oldestSnapshotAge(db)));
      const fix = "Check that PostgreSQL runs. Ledgerbell resumes by itself once it is back.";
      if (error !== undefined) return [fault(error, fix)];
      if (age < OLD_SNAPSHOT) return [ok("It answers.")];
      return [
        warning(
          `A snapshot has been held for ${figure(age)} transactions. PostgreSQL keeps every row ` +
            "that changed since, so each delivery costs more the longer it lasts.",
          "Let a running backup finish. Otherwise end the session with the oldest backend_xmin " +
            "in pg_stat_activity, or look for a stalled standby in pg_replication_slots.",
        ),
      ];
    },
  };
}

export function registerSnapshotAge(registry: Registry, db: Db): void {
  new Gauge({
    name: "ledgerbell_oldest_snapshot_age_transactions",
    help: "Transactions since the oldest snapshot that keeps dead rows from being vacuumed.",
    registers: [registry],
    async collect() {
      // The other metrics are wanted most while the database is down.
      await probe(async () => this.set(await oldestSnapshotAge(db)));
    },
  });
}

/**
 * Counted in transactions, since PostgreSQL hides the times of other users' sessions. A standby's
 * session has no database, and autovacuum's, which holds nothing back, has no user.
 */
async function oldestSnapshotAge(db: Db): Promise<number> {
  const { rows } = await sql<{ age: number | null }>`
    select greatest(
      (select max(greatest(age(backend_xmin), age(backend_xid))) from pg_stat_activity
       where usesysid is not null and (datname = current_database() or datname is null)),
      (select max(age(xmin)) from pg_replication_slots)
    ) as age`.execute(db);
  return rows[0]?.age ?? 0;
}

/** The disk of the embedded database. */
export function diskCheck(dataDir: string): Check {
  return {
    name: "disk",
    title: "Disk",
    isRunAtStart: true,
    async run() {
      const { bavail, bsize } = await fs.statfs(dataDir);
      return [judgeRoom(bavail * bsize)];
    },
  };
}

function judgeRoom(bytes: number): Finding {
  const free = `${figure(Math.floor(bytes / MEGABYTE))} MB`;
  if (bytes >= LITTLE_ROOM) return ok(`The database's disk has ${free} free.`);
  return (bytes < TOO_LITTLE_ROOM ? fault : warning)(
    `The database's disk has only ${free} free. The server stops when it is full.`,
    "Free some space, or move DATA_DIR to a larger disk.",
  );
}
