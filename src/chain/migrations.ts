import type { Migration } from "../platform/database/migrate.ts";
import { chainSchema } from "./schema.ts";

export const chainMigrations: Migration[] = [
  { release: "0.1.0", name: "chain", statements: chainSchema },
  {
    name: "accepted gaps",
    statements: "alter table chain_gaps add column accepted_at timestamptz",
  },
  {
    name: "chain log and consumers",
    // Pages are stored uncompressed: most are deleted within a second.
    statements: `
      alter table chain_streams
        drop column undecoded_events,
        add column last_page integer not null default 0;

      create table chain_consumers (
        stream text not null references chain_streams on delete cascade,
        name text not null,
        reads text not null,
        cursor integer not null default 0,
        version integer not null default 0,
        lease_holder text,
        leased_until timestamptz,
        last_error text,
        primary key (stream, name)
      );

      create table chain_log (
        stream text not null references chain_streams on delete cascade,
        producer text not null,
        page integer not null,
        first_ledger integer not null,
        first_closed_at timestamptz not null,
        entries text not null,
        primary key (stream, producer, page)
      );
      alter table chain_log alter column entries set storage external;

      alter table undecoded_events rename to set_aside_events;
      alter table set_aside_events
        add column consumer text, add column ledger integer, add column keys jsonb;
      update set_aside_events set consumer = case stream when 'tips' then 'payments' else stream end;
      alter table set_aside_events
        drop constraint undecoded_events_pkey,
        add primary key (stream, consumer, id)`,
  },
];
