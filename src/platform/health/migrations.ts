import type { Migration } from "../database/migrate.ts";

declare module "../database/database.ts" {
  interface Tables {
    /** One row: when a process that trusts no proxy last got a request through one. */
    forwardedRequests: { seenAt: Date | null };
    /** One row: when too many of a process's requests last failed, and one of their routes. */
    failingRequests: { seenAt: Date | null; route: string };
  }
}

export const healthMigrations: Migration[] = [
  {
    name: "forwarded requests",
    statements: `
      create table forwarded_requests (seen_at timestamptz);
      insert into forwarded_requests values (null)`,
  },
  {
    name: "failing requests",
    statements: `
      create table failing_requests (seen_at timestamptz, route text not null);
      insert into failing_requests values (null, '')`,
  },
];
