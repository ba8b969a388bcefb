import { sql, type RawBuilder } from "kysely";
import type { Division } from "../../payments/shares.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Columns } from "../../platform/database/row-set.ts";

/** What the rollups need of each row of `table`, which they add (1) or take back (-1). */
export function entry(sign: 1 | -1, table: string): RawBuilder<unknown> {
  const columns = "book ledger_at jar_id supporter asset fee basis payees paid held";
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
    select book, asset, basis, (ledger_at at time zone 'UTC')::date as day,
      sum(sign) as tip_count, sum(sign * amount) as amount, sum(sign * fee) as fees
    from entries where book is not null group by 1, 2, 3, 4
  ), payouts as (
    select book, jar_id, asset, basis, payee,
      sum(sign * paid) as paid, coalesce(sum(sign * held), 0) as held
    from (
      select sign, book, jar_id, asset, basis,
        unnest(payees) as payee, unnest(paid)::numeric as paid, unnest(held)::numeric as held
      from entries
    ) as shares
    where paid <> 0 or held <> 0 group by 1, 2, 3, 4, 5
  ), to_supporters as (${addTo(
    "book_supporters",
    "book, asset, supporter",
    "tip_count, amount",
    `select book, asset, supporter, sum(sign), sum(sign * amount)
     from entries where book is not null group by 1, 2, 3`,
  )}
    -- xmax is 0 on a row that the upsert inserted.
    returning book, asset, (xmax = 0)::integer - (tip_count = 0)::integer as gained
  ), to_totals as (${addTo(
    "book_totals",
    "book, asset",
    "supporters, tip_count, amount, fees, " +
      "by_breakdown, by_splits, by_transfers, by_estimate, by_unknown",
    `select book, asset, sum(gained), sum(tip_count), sum(amount), sum(fees),
       sum(tip_count * (basis = 'breakdown')::integer),
       sum(tip_count * (basis = 'splits')::integer),
       sum(tip_count * (basis = 'transfers')::integer),
       sum(tip_count * (basis = 'estimate')::integer),
       sum(tip_count * (basis = 'unknown')::integer)
     from (
       select book, asset, 0 as gained, basis, tip_count, amount, fees from tallies
       union all
       select book, asset, gained, null, 0, 0, 0 from to_supporters where gained <> 0
     ) as changes group by 1, 2`,
  )}
  ), to_days as (${addTo(
    "book_days",
    "book, asset, day",
    "tip_count, amount",
    `select book, asset, day, sum(tip_count), sum(amount) from tallies group by 1, 2, 3`,
  )}
  ), to_collaborators as (${addTo(
    "book_collaborators",
    "book, asset, payee",
    "paid, held",
    `select book, asset, payee, sum(paid), sum(held)
     from payouts where book is not null group by 1, 2, 3`,
  )}
  )`);

/** Follows `rollUpBooks`, whose `payouts` it credits to the payees. */
export const rollUpEarnings = sql.raw(`
  to_earnings as (${addTo(
    "earnings",
    "payee, jar_id, asset",
    "paid, held",
    // Anyone may name any wallet in a profile, so an estimate is nobody's earnings.
    `select payee, jar_id, asset, sum(paid), sum(held)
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
      collaborators as (delete from book_collaborators where ${inBooks} and paid = 0 and held = 0)
    delete from earnings where payee = any(${payees}::text[]) and paid = 0 and held = 0`.execute(
    tx,
  );
}

/** A row set cannot hold arrays, so shares travel as lists that `divisionValues` splits again. */
export function divisionColumns(): Columns<{ division: Division }> {
  return {
    basis: ["text", ({ division }) => division.basis],
    payees: ["text", ({ division }) => division.shares.map(({ to }) => to).join()],
    paid: ["text", ({ division }) => amounts(division, false)],
    held: [
      "text",
      ({ division }) => (division.shares.some(({ held }) => held) ? amounts(division, true) : null),
    ],
    kept: ["numeric", ({ division }) => division.kept?.toString()],
  };
}

/** The values of `basis, payees, paid, held, kept`, from a row set named `incoming`. */
export const divisionValues = sql`
  incoming.basis,
  string_to_array(incoming.payees, ','),
  string_to_array(incoming.paid, ','),
  string_to_array(incoming.held, ','),
  coalesce(incoming.kept, 0)`;

function amounts({ shares }: Division, held: boolean): string {
  return shares.map((share) => (share.held === held ? share.moved : 0n)).join();
}
