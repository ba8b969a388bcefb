import type { Generated } from "kysely";

declare module "../platform/database/database.ts" {
  interface Tables {
    /** Deleting a row ends its sessions: an id is never used again, even for the same wallet. */
    accounts: {
      id: string;
      wallet: string;
      createdAt: Date;
      signedInAt: Date | null;
      /** A token names the generation that it was issued in. Raising this ends them all. */
      sessionGeneration: Generated<number>;
    };
    /** Sessions that were signed out, until their tokens have expired. */
    endedSessions: { accountId: string; sessionId: string; expiresAt: Date };
    challenges: { nonce: string; wallet: string; issuedAt: Date; expiresAt: Date };
  }
}

export const accountsSchema = `
  create table accounts (
    id text collate "C" primary key,
    wallet text not null unique,
    created_at timestamptz not null,
    signed_in_at timestamptz
  );

  create table challenges (
    nonce text primary key,
    wallet text not null,
    issued_at timestamptz not null,
    expires_at timestamptz not null
  );
  create index challenges_by_wallet on challenges (wallet);
  create index challenges_by_expiry on challenges (expires_at)`;
