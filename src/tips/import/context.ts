import type { Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { withBooksLocked } from "../books/lock.ts";
import type { Source } from "./source.ts";

export interface Reporter {
  progress(what: string, done: number, total: number): void;
  /** Something that was not carried over as it is, or that needs a look. No secret or address. */
  note(subject: string, text: string): void;
}

export interface ImportContext {
  source: Source;
  db: Db;
  vault: Vault;
  clock: Clock;
  settings: Settings;
  report: Reporter;
}

/** Hands the rows of `select` to `store` a batch at a time, each batch in a commit of its own. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it names the rows
export async function copyTable<Row extends object>(
  { source, db, report }: ImportContext,
  { table, what, select }: { table: string; what: string; select: string },
  store: (tx: Db, rows: Row[]) => Promise<void>,
): Promise<void> {
  const [counted] = await source.query<{ count: string }>(`select count(*) from "${table}"`);
  const total = Number(counted?.count);
  let done = 0;
  report.progress(what, done, total);
  for await (const rows of source.batches<Row>(select)) {
    await withBooksLocked(db, async (tx) => {
      await store(tx, rows);
    });
    report.progress(what, (done += rows.length), total);
  }
}
