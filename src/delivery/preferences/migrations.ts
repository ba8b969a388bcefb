import type { Migration } from "../../platform/database/migrate.ts";

/** Those that follow release 0.1.0. */
export const preferencesMigrations: Migration[] = [
  {
    name: "unsubscribed inboxes",
    statements: "alter table endpoints add column unsubscribed_at timestamptz",
  },
  {
    name: "unsubscribes outlast their endpoints",
    statements: `
      alter table preferences add column unsubscribed_inboxes text[] not null default '{}'`,
  },
];
