import { hash, randomBytes } from "node:crypto";
import { later, MINUTE } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { notSignedIn } from "../sessions.ts";

export const MOST_API_KEYS = 20;

/** Tells a key from a session, and lets secret scanners find one that has leaked. */
export const API_KEY_PREFIX = "lbk_";

/** A busy key costs one write in this time, and not one a request. */
const LAST_USE_PRECISION = MINUTE;

export interface ApiKey {
  id: string;
  name: string;
  lastFour: string;
  createdAt: Date;
  lastUsedAt: Date | null;
}

const SHOWN = ["id", "name", "lastFour", "createdAt", "lastUsedAt"] as const;

const digestOf = (key: string): string => hash("sha256", key, "base64url");

/** Only a key's digest is kept, so a repeated request gives the same row a new key. */
export function createApiKey(
  db: Db,
  { accountId, name, idempotencyKey }: { accountId: string; name: string; idempotencyKey?: string },
  now: Date,
): Promise<ApiKey & { key: string }> {
  const seed = idempotencyKey === undefined ? randomBytes(12) : `${accountId} ${idempotencyKey}`;
  const id = `key_${hash("sha256", seed).slice(0, 24)}`;
  return db.transaction().execute(async (tx) => {
    // The lock keeps requests that come together from passing the cap together.
    const account = await tx
      .selectFrom("accounts")
      .select("id")
      .where("id", "=", accountId)
      .forNoKeyUpdate()
      .executeTakeFirst();
    if (!account) throw notSignedIn();
    const keys = await listApiKeys(tx, accountId);
    const earlier = keys.find((each) => each.id === id);
    if (earlier?.lastUsedAt) {
      const message = "This Idempotency-Key has made an API key that is in use.";
      throw new ApiError(409, "IDEMPOTENCY_KEY_REUSED", message);
    }
    if (earlier) await deleteApiKey(tx, accountId, id);
    else if (keys.length >= MOST_API_KEYS) {
      const message = `An account can have ${MOST_API_KEYS} API keys. Delete one first.`;
      throw new ApiError(409, "API_KEY_LIMIT_REACHED", message);
    }

    const key = API_KEY_PREFIX + randomBytes(32).toString("hex");
    const created = await tx
      .insertInto("apiKeys")
      .values({
        id,
        accountId,
        name,
        digest: digestOf(key),
        lastFour: key.slice(-4),
        createdAt: now,
      })
      .returning(SHOWN)
      .executeTakeFirstOrThrow();
    return { ...created, key };
  });
}

export function listApiKeys(db: Db, accountId: string): Promise<ApiKey[]> {
  return db
    .selectFrom("apiKeys")
    .select(SHOWN)
    .where("accountId", "=", accountId)
    .orderBy("createdAt", "desc")
    .orderBy("id")
    .execute();
}

/** Returns whether the account had such a key. */
export async function deleteApiKey(db: Db, accountId: string, id: string): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom("apiKeys")
    .where("accountId", "=", accountId)
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0;
}

/** Asks the database each time, so that every process refuses a deleted key at once. */
export async function useApiKey(
  db: Db,
  key: string,
  now: Date,
): Promise<{ accountId: string; wallet: string } | undefined> {
  const found = await db
    .selectFrom("apiKeys")
    .innerJoin("accounts", "accounts.id", "accountId")
    .select(["apiKeys.id", "accountId", "wallet", "lastUsedAt"])
    .where("digest", "=", digestOf(key))
    .executeTakeFirst();
  if (!found) return undefined;

  if (!found.lastUsedAt || later(found.lastUsedAt, LAST_USE_PRECISION) <= now) {
    await db.updateTable("apiKeys").set({ lastUsedAt: now }).where("id", "=", found.id).execute();
  }
  return { accountId: found.accountId, wallet: found.wallet };
}
