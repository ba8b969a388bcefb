import { sql, type RawBuilder } from "kysely";
import type { Db } from "../../platform/database/database.ts";

/** What the rollups need of each row of `table`, which they add (1) or take back (-1). */
export function entry(sign: 1 | -1, table: string): RawBuilder<unknown> {
  const columns = "book ledger_at jar_id supporter other_token fee basis payees paid held";
  const read = columns.split(" ").map((column) => `${table}.${column}`);
  return sql.raw(`${sign} as sign, ${table}.amount - ${table}.kept as amount, ${read.join(", ")}`);
}

function addTo(table: string, key: string, sums: string, rows: string): string {
  const additions = sums.split(", ").map((sum) => `${sum} = ${table}.${sum} + excluded.${sum}`);
  return `
    insert into ${table} (${key}, ${sums}) ${rows}
    on conflict (${key}) do update set ${additions.join(", ")}`;
}

/**
 * Common table expressions that apply one named `entries` to the rollups of each book. They join
 * nothing, so there is no plan for stale statistics to spoil.
 */
export const rollUpBooks = sql.raw(`
  tallies as (
    select book, other_token, basis, (ledger_at at time zone 'UTC')::date as day,
      sum(sign) as tip_count, sum(sign * amount) as amount, sum(sign * fee) as fees
    from entries where book is not null group by 1, 2, 3, 4
  ), payouts as (
    select book, jar_id, other_token, basis, payee,
      sum(sign * paid) as paid, coalesce(sum(sign * held), 0) as held
    from (
      select sign, book, jar_id, other_token, basis,
        unnest(payees) as payee, unnest(paid)::numeric as paid, unnest(held)::numeric as held
      from entries
    ) as shares
    where paid <> 0 or held <> 0 group by 1, 2, 3, 4, 5
  ), to_supporters as (${addTo(
    "book_supporters",
    "book, supporter",
    "tip_count, amount",
    `select book, supporter, sum(sign), sum(sign * amount)
     from entries where book is not null and other_token is null group by 1, 2`,
  )}
    -- xmax is 0 on a row that the upsert inserted.
    returning book, (xmax = 0)::integer - (tip_count = 0)::integer as gained
  ), to_totals as (${addTo(
    "book_totals",
    "book",
    "supporters, tip_count, amount, fees, " +
      "by_breakdown, by_splits, by_transfers, by_estimate, by_unknown",
    `select book, sum(gained), sum(tip_count), sum(amount), sum(fees),
       sum(tip_count * (basis = 'breakdown')::integer),
       sum(tip_count * (basis = 'splits')::integer),
       sum(tip_count * (basis = 'transfers')::integer),
       sum(tip_count * (basis = 'estimate')::integer),
       sum(tip_count * (basis = 'unknown')::integer)
     from (
       select book, 0 as gained, basis, tip_count, amount, fees
       from tallies where other_token is null
       union all
       select book, gained, null, 0, 0, 0 from to_supporters where gained <> 0
     ) as changes group by 1`,
  )}
  ), to_days as (${addTo(
    "book_days",
    "book, day",
    "tip_count, amount",
    `select book, day, sum(tip_count), sum(amount)
     from tallies where other_token is null group by 1, 2`,
  )}
  ), to_other_tokens as (${addTo(
    "book_other_tokens",
    "book, token",
    "tip_count, amount",
    `select book, other_token, sum(tip_count), sum(amount)
     from tallies where other_token is not null group by 1, 2`,
  )}
  ), to_collaborators as (${addTo(
    "book_collaborators",
    "book, payee",
    "paid, held",
    `select book, payee, sum(paid), sum(held)
     from payouts where book is not null and other_token is null group by 1, 2`,
  )}
  )`);

/** Follows `rollUpBooks`, whose `payouts` it credits to the payees. */
export const rollUpEarnings = sql.raw(`
  to_earnings as (${addTo(
    "earnings",
    "payee, jar_id, other_token",
    "paid, held",
    // Anyone may name any wallet in a profile, so an estimate is nobody's earnings.
    `select payee, jar_id, coalesce(other_token, ''), sum(paid), sum(held)
     from payouts where basis <> 'estimate' group by 1, 2, 3`,
  )}
  )`);

/** Deletes the rows of these books and payees that taking entries back has left at zero. */
export async function dropEmptyRollups(
  tx: Db,
  { books, payees }: { books: number[]; payees: string[] },
): Promise<void> {
  const inBooks = sql`book = any(${books}::integer[])`;
  await sql`
    with totals as (delete from book_totals where ${inBooks} and tip_count = 0),
      days as (delete from book_days where ${inBooks} and tip_count = 0),
      supporters as (delete from book_supporters where ${inBooks} and amount = 0 and tip_count = 0),
      tokens as (delete from book_other_tokens where ${inBooks} and tip_count = 0),
      collaborators as (delete from book_collaborators where ${inBooks} and paid = 0 and held = 0)
    delete from earnings where payee = any(${payees}::text[]) and paid = 0 and held = 0`.execute(
    tx,
  );
}
