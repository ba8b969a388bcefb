import type { Db } from "../platform/database/database.ts";

/** How the product that owns profiles takes part in sign-in. Every account has a profile. */
export interface Profiles {
  /** Runs in the transaction that inserts a new account. */
  create(tx: Db, account: { id: string; wallet: string }, now: Date): Promise<void>;
  describe(
    db: Db,
    accountId: string,
  ): Promise<{ slug: string; emailVerifiedAt: Date | null } | undefined>;
}
