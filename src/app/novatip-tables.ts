import { listTables } from "../platform/backup/catalogue.ts";
import type { Db } from "../platform/database/database.ts";

/** Whoever starts from Novatip's `.env` has its database as `DATABASE_URL`. */
export async function hasNovatipTables(db: Db): Promise<boolean> {
  return (await listTables(db)).some(({ name }) => name === '"IndexerCursor"');
}

export const NOVATIP_TABLES = {
  text: "This is Novatip's database, whose tables a server does not read.",
  fix: "Point DATABASE_URL at a new one, and follow docs/moving-from-novatip.md.",
};
