import type { Migration } from "../platform/database/migrate.ts";

/** Those that follow release 0.1.0. */
export const chainMigrations: Migration[] = [
  {
    name: "accepted gaps",
    statements: "alter table chain_gaps add column accepted_at timestamptz",
  },
];
