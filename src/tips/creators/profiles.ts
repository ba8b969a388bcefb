import { sql, type Selectable, type Updateable } from "kysely";
import { accountGone, type Profiles } from "../../accounts/profiles.ts";
import { endpointsOf } from "../../delivery/endpoints/endpoints.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { asRecipient, confirmedAt } from "../alerts/contacts.ts";
import type { CreatorTable } from "./schema.ts";
import { jarIdOf, placeholderSlug } from "./slugs.ts";

export type Creator = Selectable<CreatorTable>;

/** Every account is a creator, under a placeholder slug until it claims one. */
export const creatorProfiles: Profiles = {
  async create(tx, { id, wallet }, now) {
    // Slugs have 32 random bits, so among many placeholders one does come up twice.
    while (!(await findCreator(tx, id))) {
      const slug = placeholderSlug();
      await tx
        .insertInto("creators")
        .values({ id, wallet, slug, jarId: jarIdOf(slug), createdAt: now, updatedAt: now })
        .onConflict((conflict) => conflict.column("slug").doNothing())
        .execute();
    }
  },

  async describe(db, accountId) {
    const creator = await findCreator(db, accountId);
    const endpoints = await endpointsOf(db, asRecipient(accountId));
    const email = endpoints.findLast(({ channel }) => channel === "email");
    return creator && { slug: creator.slug, emailVerifiedAt: confirmedAt(email) };
  },

  async find(db, by, keys) {
    if (keys.length === 0) return new Map();
    const profiles = await db
      .selectFrom("creators")
      .select([
        "id as accountId",
        "wallet",
        "slug",
        "displayName",
        "avatarUrl",
        "jarId",
        "claimedAt",
      ])
      .where(by === "wallet" ? by : "id", "=", sql<string>`any(${keys}::text[])`)
      .execute();
    return new Map(profiles.map((profile) => [profile[by], profile]));
  },
};

export async function ownCreator(db: Db, { accountId }: { accountId: string }): Promise<Creator> {
  const creator = await findCreator(db, accountId);
  if (!creator) throw accountGone();
  return creator;
}

/** Leaves the columns that `changes` has no value for. */
export function updateCreator(
  db: Db,
  { accountId }: { accountId: string },
  changes: Updateable<CreatorTable>,
  now: Date,
): Promise<Creator> {
  return db
    .updateTable("creators")
    .set({ ...changes, updatedAt: now })
    .where("id", "=", accountId)
    .returningAll()
    .executeTakeFirstOrThrow(accountGone);
}

export async function creatorBySlug(db: Db, slug: string): Promise<Creator> {
  const creator = await db
    .selectFrom("creators")
    .selectAll()
    .where("slug", "=", slug)
    .executeTakeFirst();
  if (!creator) throw new ApiError(404, "NOT_FOUND", `No creator has the name "${slug}".`);
  return creator;
}

function findCreator(db: Db, id: string): Promise<Creator | undefined> {
  return db.selectFrom("creators").selectAll().where("id", "=", id).executeTakeFirst();
}
