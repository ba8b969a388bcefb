import type { Migration } from "../platform/database/migrate.ts";
import { chainSchema } from "./schema.ts";

export const chainMigrations: Migration[] = [
  { release: "0.1.0", name: "chain", statements: chainSchema },
  {
    name: "accepted gaps",
    statements: "alter table chain_gaps add column accepted_at timestamptz",
  },
];
