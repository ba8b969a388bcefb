import { sql } from "kysely";
import { storedChecks } from "../../../app/checks.ts";
import { sourcesOf } from "../../../app/indexing.ts";
import { migrations } from "../../../app/migrations.ts";
import { hasNovatipTables } from "../../../app/novatip-tables.ts";
import { productsOn } from "../../../app/products.ts";
import { hasDatabase } from "../../../app/storage.ts";
import { streamProgress, type StreamProgress } from "../../../chain/status.ts";
import { listTables, MIGRATIONS_TABLE } from "../../../platform/backup/catalogue.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import type { Db, Tables } from "../../../platform/database/database.ts";
import { appliedMigrations } from "../../../platform/database/migrate.ts";
import { asFault, type Report } from "../../../platform/health/check.ts";
import { readUnmigrated } from "../../admin/unmigrated-data.ts";

/** All that the checks need from the database. What has no table yet is empty. */
export interface Stored {
  server: ServerFacts;
  isNovatips: boolean;
  migrations: string[];
  installation: Tables["installation"] | undefined;
  streams: Partial<Record<string, StreamProgress>>;
  tables: string[];
  /** What a server's checks and the products find in this data. */
  health: Report;
}

interface ServerFacts {
  version: number;
  encoding: string;
  mayCreate: boolean;
  isStandby: boolean;
}

/** Migrates nothing. Undefined if there is no embedded database yet, since opening would make one. */
export async function readStored(settings: Settings, now: Date): Promise<Stored | undefined> {
  if (!hasDatabase(settings)) return undefined;
  return readUnmigrated(settings, async (db) => {
    const stored = await db
      .transaction()
      .setAccessMode("read only")
      .execute((tx) => read(tx, settings));
    const isMigrated = migrations.every(({ name }) => stored.migrations.includes(name));
    const health: Report = {};
    // The clock stands, or the time that a copy takes would count as a follower's lag.
    for (const check of storedChecks({ settings, db, clock: () => now })) {
      // Before its migrations, a database may lack what a check reads.
      const failed = isMigrated ? asFault("See Database.") : () => [];
      health[check.title] = await check.run().catch(failed);
    }
    for (const { title, doctor } of productsOn(settings)) {
      if (doctor?.data) health[title] = await doctor.data(db, stored.tables);
    }
    return { ...stored, health };
  });
}

async function read(db: Db, settings: Settings): Promise<Omit<Stored, "health">> {
  const tables = (await listTables(db)).map(({ name }) => name);
  const has = (table: string): boolean => tables.includes(table);
  const streams: Stored["streams"] = {};
  if (has("chain_streams")) {
    for (const { name } of sourcesOf(settings)) streams[name] = await streamProgress(db, name);
  }
  return {
    server: await serverFacts(db),
    isNovatips: await hasNovatipTables(db),
    migrations: has(MIGRATIONS_TABLE) ? await appliedMigrations(db) : [],
    installation: has("installation")
      ? await db.selectFrom("installation").selectAll().executeTakeFirst()
      : undefined,
    streams,
    tables,
  };
}

function serverFacts(db: Db): Promise<ServerFacts> {
  return db
    .selectNoFrom([
      sql<number>`current_setting('server_version_num')::integer / 10000`.as("version"),
      sql<string>`current_setting('server_encoding')`.as("encoding"),
      // A schema that DATABASE_URL names is made at the first start.
      sql<boolean>`coalesce(
        has_schema_privilege(current_schema(), 'create'),
        has_database_privilege(current_database(), 'create'))`.as("mayCreate"),
      sql<boolean>`pg_is_in_recovery()`.as("isStandby"),
    ])
    .executeTakeFirstOrThrow();
}
