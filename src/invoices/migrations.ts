import type { Migration } from "../platform/database/migrate.ts";
import { invoicesSchema } from "./schema.ts";

export const invoicesMigrations: Migration[] = [
  { release: "0.1.0", name: "invoices", statements: invoicesSchema },
  {
    // Of an inbox's duplicates, only one has the pause without a prefix, so only one is told.
    name: "invoice subscriptions to webhook alerts",
    statements: `
      update endpoints set event_types = event_types || '{endpoint.failing,endpoint.gave_up}'
      where product = 'invoices' and 'endpoint.paused' = any(event_types)`,
  },
  {
    name: "imported invoice subscriptions",
    statements: `
      create table imported_subscriptions (
        id integer primary key,
        created_at timestamptz not null
      )`,
  },
];
