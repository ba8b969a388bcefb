import type { Migration } from "../platform/database/migrate.ts";
import { apiKeysSchema } from "./api-keys/schema.ts";
import { accountsSchema } from "./schema.ts";

export const accountsMigrations: Migration[] = [
  { release: "0.1.0", name: "accounts", statements: [accountsSchema, apiKeysSchema].join(";") },
  {
    name: "sign-out",
    statements: `
      alter table accounts add session_generation integer not null default 0;

      create table ended_sessions (
        account_id text collate "C" not null references accounts on delete cascade,
        session_id text collate "C" not null,
        expires_at timestamptz not null,
        primary key (account_id, session_id)
      );
      create index ended_sessions_by_expiry on ended_sessions (expires_at)`,
  },
];
