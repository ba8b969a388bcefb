import { sql, type RawBuilder } from "kysely";
import type { AccountData } from "../../accounts/profiles.ts";
import { DAY, later, MINUTE, type Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Job } from "../../platform/loop.ts";
import { withBooksLocked } from "../books/lock.ts";

/** Leaves the books to the indexer most of the time. */
const BETWEEN_BATCHES = 50;

/**
 * A placeholder is kept while any of these has a row, or another product has anything of it.
 * Products know a recipient by account id or by wallet.
 */
const BELONGINGS = [
  "endpoints where recipient in (placeholder.id, placeholder.wallet)",
  "events where recipient in (placeholder.id, placeholder.wallet)",
  "preferences where recipient in (placeholder.id, placeholder.wallet)",
  "book_totals where book = placeholder.book",
  "earnings where payee = placeholder.wallet",
  "slug_holds where previous_owner = placeholder.id",
  "api_keys where account_id = placeholder.id",
];

/** Deletes accounts that never claimed a slug, own nothing, and have not been used for long. */
export class PlaceholderPruner implements Job {
  readonly name = "placeholder pruner";
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #ownsNothing: RawBuilder<unknown>;
  #lastBookSeen = 0;

  constructor(
    { db, clock, settings }: { db: Db; clock: Clock; settings: Settings },
    otherProducts: AccountData[] = [],
  ) {
    this.#db = db;
    this.#clock = clock;
    this.#settings = settings;
    const belongings = [
      ...BELONGINGS.map((rows) => sql.raw(`select from ${rows}`)),
      ...otherProducts.map((product) => product.rowsOf(sql`placeholder.id`)),
    ];
    // `offset 0` keeps each of them an index probe, where the planner might hash the whole table.
    const tests = belongings.map((rows) => sql`not exists (${rows} offset 0)`);
    this.#ownsNothing = sql.join(tests, sql` and `);
  }

  async runOnce(): Promise<number> {
    const days = this.#settings.PLACEHOLDER_CREATOR_RETENTION_DAYS;
    if (days > 0) this.#lastBookSeen = await this.#pruneBatch(later(this.#clock(), -days * DAY));
    if (this.#lastBookSeen > 0) return BETWEEN_BATCHES;
    return this.#settings.PLACEHOLDER_CREATOR_PRUNE_INTERVAL_MINUTES * MINUTE;
  }

  /** Walks on past those that are kept. Returns where it stopped, or 0 at the end. */
  #pruneBatch(cutoff: Date): Promise<number> {
    const size = this.#settings.PLACEHOLDER_CREATOR_PRUNE_BATCH_SIZE;
    return withBooksLocked(this.#db, async (tx) => {
      const { rows } = await sql<{ last: number }>`
        with batch as (
          select id, wallet, book, updated_at from creators
          where claimed_at is null and book > ${this.#lastBookSeen} order by book limit ${size}
        ), pruned as (
          delete from accounts
          where coalesce(signed_in_at, created_at) < ${cutoff} and id = any(array(
            select id from batch as placeholder
            where updated_at < ${cutoff} and ${this.#ownsNothing}
          ))
        )
        select max(book) as last from batch having count(*) = ${size}`.execute(tx);
      return rows[0]?.last ?? 0;
    });
  }
}
