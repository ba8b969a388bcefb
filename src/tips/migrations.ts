import type { Migration } from "../platform/database/migrate.ts";
import { booksSchema } from "./books/schema.ts";
import { creatorsSchema } from "./creators/schema.ts";
import { importSchema } from "./import/schema.ts";
import { notificationsSchema } from "./notifications/schema.ts";

const ASSET_OF_OLD_TIPS = ["tips", "past_tips"].map(
  (table) => `
    alter table ${table} add asset text collate "C" not null default 'USDC';
    update ${table} set asset = other_token where other_token is not null;
    alter table ${table} drop other_token, alter asset drop default`,
);

const ASSET_IN_ROLLUP_KEYS = Object.entries({
  book_totals: "book, asset",
  book_days: "book, asset, day",
  book_supporters: "book, asset, supporter",
  book_collaborators: "book, asset, payee",
}).map(
  ([table, key]) => `
    alter table ${table} add asset text collate "C" not null default 'USDC',
      drop constraint ${table}_pkey, add primary key (${key});
    alter table ${table} alter asset drop default`,
);

const KEPT_IN_OLD_TIPS = ["tips", "past_tips"].map(
  (table) => `
    alter table ${table} add column kept numeric not null default 0;
    update ${table} set kept = shortfall
    from (
      select ctid as place,
        amount - fee - (select coalesce(sum(share::numeric), 0) from unnest(paid || held) share)
          as shortfall
      from ${table} where basis in ('breakdown', 'splits', 'transfers')
    ) paid_out
    where ctid = place and shortfall > 0`,
);

export const tipsMigrations: Migration[] = [
  {
    release: "0.1.0",
    name: "tips",
    statements: [creatorsSchema, booksSchema, notificationsSchema, importSchema].join(";"),
  },
  {
    name: "assets in the books",
    statements: `
      ${[...ASSET_OF_OLD_TIPS, ...ASSET_IN_ROLLUP_KEYS].join(";")};
      create index tips_by_book on tips (asset, book, event_id)
        where book is not null and not payment;
      create index payments_by_book on tips (asset, book, event_id)
        where book is not null and payment;
      drop index book_supporters_ranked;
      create index book_supporters_ranked on book_supporters (book, asset, amount desc, supporter);
      alter table earnings rename other_token to asset;
      update earnings set asset = 'USDC' where asset = '';
      drop table book_other_tokens;

      with others as (
        select * from tips where book is not null and asset <> 'USDC'
      ), totals as (
        insert into book_totals
        select book, count(*), count(distinct supporter),
          count(*) filter (where basis = 'breakdown'), count(*) filter (where basis = 'splits'),
          count(*) filter (where basis = 'transfers'), count(*) filter (where basis = 'estimate'),
          count(*) filter (where basis = 'unknown'), sum(amount), sum(fee), asset
        from others group by book, asset
      ), days as (
        insert into book_days
        select book, (ledger_at at time zone 'UTC')::date, count(*), sum(amount), asset
        from others group by 1, 2, asset
      ), supporters as (
        insert into book_supporters
        select count(*), book, supporter, sum(amount), asset
        from others group by book, supporter, asset
      )
      insert into book_collaborators
      select book, payee, sum(share.paid), coalesce(sum(share.held), 0), asset
      from others, unnest(payees, paid::numeric[], held::numeric[]) share (payee, paid, held)
      where share.paid <> 0 or share.held <> 0 group by book, payee, asset`,
  },
  {
    name: "shares that tippers kept",
    statements: `
      ${KEPT_IN_OLD_TIPS.join(";")};
      with overcounted as (
        select book, asset, supporter, (ledger_at at time zone 'UTC')::date as day, kept
        from tips where kept > 0
      ), totals as (
        update book_totals sums set amount = amount - less.kept
        from (select book, asset, sum(kept) as kept from overcounted group by 1, 2) less
        where (sums.book, sums.asset) = (less.book, less.asset)
      ), days as (
        update book_days sums set amount = amount - less.kept
        from (select book, asset, day, sum(kept) as kept from overcounted group by 1, 2, 3) less
        where (sums.book, sums.asset, sums.day) = (less.book, less.asset, less.day)
      )
      update book_supporters sums set amount = amount - less.kept
      from (select book, asset, supporter, sum(kept) as kept from overcounted group by 1, 2, 3) less
      where (sums.book, sums.asset, sums.supporter) = (less.book, less.asset, less.supporter)`,
  },
  {
    name: "imported placeholders can claim",
    statements: `
      update creators set claimed_at = null
      where slug ~ '^user_[0-9a-f]{8}$' and jar_id ~ '^@user_[0-9a-f]{8}$'`,
  },
  {
    name: "given-up webhooks in the feed",
    statements: `
      create or replace function is_notification(product text, type text) returns boolean immutable
      return product = 'tips'
        and type in ('tip.received', 'endpoint.failed', 'endpoint.paused', 'endpoint.gave_up')`,
  },
];
