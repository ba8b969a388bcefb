import type { Migration } from "../platform/database/migrate.ts";

export const paymentsMigrations: Migration[] = [
  {
    name: "payments",
    statements: `
      create table payment_references (
        reference text collate "C" primary key,
        account_id text collate "C" not null references accounts on delete cascade,
        jar_id text collate "C" not null,
        payee text collate "C" not null,
        asset text collate "C" not null,
        amount numeric not null
      );
      create index payment_references_by_account on payment_references (account_id);
      insert into payment_references
      select reference, merchant, jar_id, jar_owner, 'USDC',
        case when is_membership then 1 else amount end
      from mandates;

      create table recurring_tips (
        id numeric primary key,
        event_id text collate "C" not null,
        supporter text collate "C" not null,
        jar_id text collate "C" not null,
        jar_owner text collate "C",
        period_ledgers bigint not null,
        next_due_ledger bigint not null,
        cancelled boolean not null,
        may_join boolean not null,
        joined boolean not null
      );
      create index recurring_tips_by_supporter on recurring_tips (supporter, jar_id);
      insert into recurring_tips
      select id, event_id, supporter, jar_id, jar_owner, period_ledgers, next_due_ledger, cancelled,
        may_join, exists (select from mandates where schedule_id = schedules.id and is_membership)
      from schedules;

      -- With the hash, since a network that was reset uses its event ids again.
      create table examined_payments (
        event_id text collate "C",
        tx_hash text collate "C",
        primary key (event_id, tx_hash)
      );
      insert into examined_payments
      select event_id, tx_hash from tips
      where payment or (supporter, jar_id) in (select supporter, jar_id from schedules)
      union select event_id, tx_hash from past_tips where payment`,
  },
];
