import { CamelCasePlugin, Kysely, sql, type Dialect } from "kysely";
import type { Settings } from "../config/settings.ts";
import type { Job } from "../loop.ts";
import type { Sealed } from "../secrets/vault.ts";
import { connectToServer, IMPATIENCE } from "./server.ts";
import { Writes } from "./writes.ts";

/** Each part adds its own tables to this interface, beside the migration that creates them. */
export interface Tables {
  installation: { networkPassphrase: string; keyCheck: Sealed };
}

/** The pool or a transaction. Columns are snake_case in SQL and camelCase in results. */
export type Db = Kysely<Tables>;

/** What differs between a PostgreSQL server and the embedded one. */
export interface Backend {
  dialect: Dialect;
  /** Calls back after a commit that called `notify`. A hint only: it may be late, or never come. */
  listen(onNotice: (topic: string) => void): Job;
  /** What it needs done in the background. */
  upkeep: Job[];
  close(): Promise<void>;
}

export interface Database extends Omit<Backend, "dialect"> {
  db: Db;
  writes: Writes;
}

export async function openDatabase(
  settings: Pick<Settings, "DATABASE_URL" | "DATA_DIR">,
): Promise<Database> {
  const { dialect, ...backend } = settings.DATABASE_URL
    ? await connectToServer(settings.DATABASE_URL)
    : await (await import("./embedded.ts")).openEmbedded(settings.DATA_DIR);
  const writes = new Writes();
  const db = new Kysely<Tables>({
    dialect: writes.watch(dialect),
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
  });
  return { ...backend, db, writes };
}

/** Joins the caller's transaction, or opens one. */
export function atomically<Result>(db: Db, work: (tx: Db) => Promise<Result>): Promise<Result> {
  return db.isTransaction ? work(db) : db.transaction().execute(work);
}

/**
 * Goes before statements that travel as one message, which is a whole transaction in one round
 * trip. They can take no parameters, and the answer is the last one's.
 */
export const AS_ONE_MESSAGE = sql.raw(
  `set transaction isolation level read committed; ${IMPATIENCE}`,
);

/** Wakes listeners in every process once the surrounding transaction commits. */
export async function notify(db: Db, topic: string): Promise<void> {
  await sql`select pg_notify('ledgerbell', ${topic})`.execute(db);
}
