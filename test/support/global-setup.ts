import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrations } from "../../src/app/migrations.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { createServerDatabase, directly, serverUrl } from "./database-server.ts";

/** Migrates one template database, which each test then clones. */
export default async function setup(project) {
  const scratch = await mkdtemp(join(tmpdir(), "ledgerbell-test-"));
  const template = {
    DATA_DIR: join(scratch, "template"),
    // A pooler would keep connections to it, and a database that has any cannot be copied.
    DATABASE_URL: serverUrl && directly(await createServerDatabase()),
  };
  const database = await openDatabase(template);
  await migrate(database.db, migrations);
  await database.close();

  project.provide("scratch", scratch);
  project.provide("template", template);
  return () => rm(scratch, { recursive: true, force: true });
}
