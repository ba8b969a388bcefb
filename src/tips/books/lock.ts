import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";

/**
 * Take this first in any transaction that writes tips or changes who has which jar or slug.
 * Without it a claim and a page would each miss the other's rows, and a tip would stay unclaimed.
 */
export async function lockBooks(tx: Db): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext('ledgerbell books'))`.execute(tx);
}

export function withBooksLocked<Result>(
  db: Db,
  work: (tx: Db) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (tx) => {
    await lockBooks(tx);
    return work(tx);
  });
}
