import type { RawBuilder } from "kysely";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";

export interface Profile {
  accountId: string;
  wallet: string;
  slug: string;
  displayName: string | null;
  avatarUrl: string | null;
  /** The jar that the account has chosen. The chain may know it as another's, or not at all. */
  jarId: string;
  /** Null while the slug and the jar are placeholders. */
  claimedAt: Date | null;
}

/** Supplied by the product that owns profiles, to sign-in and the others. Every account has one. */
export interface Profiles {
  /** Runs in the transaction that inserts a new account. */
  create(tx: Db, account: { id: string; wallet: string }, now: Date): Promise<void>;
  describe(
    db: Db,
    accountId: string,
  ): Promise<{ slug: string; emailVerifiedAt: Date | null } | undefined>;
  /** Returns the profiles under the keys that found them. */
  find(db: Db, by: "accountId" | "wallet", keys: string[]): Promise<Map<string, Profile>>;
}

export function accountGone(): ApiError {
  return new ApiError(401, "UNAUTHORIZED", "This account is gone. Sign in again.");
}

/** What a product keeps of an account, for the one that deletes and prunes accounts. */
export interface AccountData {
  /** Its events and endpoints, which are erased with the account, are stored under this name. */
  product: string;
  /** A query that finds a row if the account has anything here. Such an account is never pruned. */
  rowsOf(accountId: RawBuilder<unknown>): RawBuilder<unknown>;
  /** Runs in the transaction that deletes the account, before its row goes. */
  beforeDeletion(tx: Db, accountId: string): Promise<void>;
}
