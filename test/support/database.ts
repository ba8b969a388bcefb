import { cp, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { openDatabase } from "../../src/platform/database/database.ts";
import { createServerDatabase } from "./database-server.ts";

export function scratchFolder() {
  return mkdtemp(join(inject("scratch"), "case-"));
}

/** The settings that point at a fresh, migrated database of the kind under test. */
export async function freshStorage() {
  const template = inject("template");
  const DATA_DIR = await scratchFolder();
  if (template.DATABASE_URL) {
    return { DATA_DIR, DATABASE_URL: await createServerDatabase(template.DATABASE_URL) };
  }
  await cp(template.DATA_DIR, DATA_DIR, { recursive: true });
  return { DATA_DIR };
}

/** A database for one test. An embedded one takes about a second to open, so share it if you can. */
export async function testDatabase() {
  const database = await openDatabase(await freshStorage());
  onTestFinished(() => database.close());
  return database;
}
