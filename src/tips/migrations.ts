import type { Migration } from "../platform/database/migrate.ts";
import { booksSchema } from "./books/schema.ts";
import { creatorsSchema } from "./creators/schema.ts";
import { importSchema } from "./import/schema.ts";
import { notificationsSchema } from "./notifications/schema.ts";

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
    name: "shares that tippers kept",
    statements: `
      ${KEPT_IN_OLD_TIPS.join(";")};
      with overcounted as (
        select book, other_token, supporter, (ledger_at at time zone 'UTC')::date as day, kept
        from tips where kept > 0
      ), main as (
        select * from overcounted where other_token is null
      ), totals as (
        update book_totals set amount = amount - less.kept
        from (select book, sum(kept) as kept from main group by 1) less
        where book_totals.book = less.book
      ), days as (
        update book_days set amount = amount - less.kept
        from (select book, day, sum(kept) as kept from main group by 1, 2) less
        where (book_days.book, book_days.day) = (less.book, less.day)
      ), supporters as (
        update book_supporters set amount = amount - less.kept
        from (select book, supporter, sum(kept) as kept from main group by 1, 2) less
        where (book_supporters.book, book_supporters.supporter) = (less.book, less.supporter)
      )
      update book_other_tokens set amount = amount - less.kept
      from (select book, other_token, sum(kept) as kept from overcounted group by 1, 2) less
      where (book_other_tokens.book, token) = (less.book, other_token)`,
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
