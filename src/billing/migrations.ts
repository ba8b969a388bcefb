import type { Migration } from "../platform/database/migrate.ts";
import { billingEventsSchema } from "./events/schema.ts";
import { billingSchema } from "./schema.ts";

export const billingMigrations: Migration[] = [
  { release: "0.1.0", name: "billing", statements: [billingEventsSchema, billingSchema].join(";") },
  {
    name: "collector fees by merchant",
    statements: `
      alter table collector_transactions add column jar_owner text collate "C";
      update collector_transactions set jar_owner = schedules.jar_owner
        from schedules where schedules.id = schedule_id;
      create index collector_transactions_by_owner
        on collector_transactions (jar_owner, signed_at)`,
  },
  {
    name: "unpaid mandates",
    statements: `
      alter table mandates add column weight integer not null default 1;
      create index mandates_unpaid on mandates (merchant, created_at) include (weight)
        where charges_paid = 0;
      create index mandates_ended_unpaid on mandates (created_at)
        where charges_paid = 0 and status in ('expired', 'revoked')`,
  },
  {
    name: "merchants are accounts",
    statements: `
      alter table mandates drop constraint mandates_merchant_fkey,
        add foreign key (merchant) references accounts on delete cascade`,
  },
  {
    name: "assets in billing",
    statements: `
      alter table mandates add asset text collate "C" not null default 'USDC';
      alter table charges add asset text collate "C" not null default 'USDC'`,
  },
];
