declare module "../../platform/database/database.ts" {
  interface Tables {
    apiKeys: {
      id: string;
      accountId: string;
      name: string;
      /** SHA-256 is enough: a key is random, so there is no list of likely ones to try. */
      digest: string;
      lastFour: string;
      createdAt: Date;
      lastUsedAt: Date | null;
    };
  }
}

export const apiKeysSchema = `
  create table api_keys (
    id text collate "C" primary key,
    account_id text collate "C" not null references accounts on delete cascade,
    name text not null,
    digest text collate "C" not null unique,
    last_four text not null,
    created_at timestamptz not null,
    last_used_at timestamptz
  );
  create index api_keys_by_account on api_keys (account_id)`;
