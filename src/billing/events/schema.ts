import type { Migration } from "../../platform/database/migrate.ts";

/** The indexes are partial, so a tip writes to none of them. */
export const billingEventsMigration: Migration = {
  name: "billing-events",
  statements: `
    create index billing_events_by_id on events (id) where product = 'billing';
    create index billing_events_by_merchant on events (recipient, seq) where product = 'billing';
    create index billing_events_by_type on events (recipient, type, seq) where product = 'billing'`,
};
