import type { Migration } from "../database/migrate.ts";

declare module "../database/database.ts" {
  interface Tables {
    /** One row: when a process that trusts no proxy last got a request through one. */
    forwardedRequests: { seenAt: Date | null };
  }
}

export const healthMigrations: Migration[] = [
  {
    name: "forwarded requests",
    statements: `
      create table forwarded_requests (seen_at timestamptz);
      insert into forwarded_requests values (null)`,
  },
];
