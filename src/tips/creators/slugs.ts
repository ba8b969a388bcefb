import { randomBytes } from "node:crypto";
import { DAY, later } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";

export const WELL_FORMED = /^[a-z0-9_-]{3,32}$/;
const PLACEHOLDER = /^user_[0-9a-f]{8}$/;

/** A creator's page is at `/<slug>`, beside these. */
const RESERVED = new Set([
  ...["api", "admin", "dashboard", "onboarding", "settings", "login", "logout", "auth", "support"],
  ...["help", "about", "terms", "privacy", "static", "_next", "novatip", "ledgerbell", "metrics"],
]);

export function placeholderSlug(): string {
  return `user_${randomBytes(4).toString("hex")}`;
}

export function jarIdOf(slug: string): string {
  return `@${slug}`;
}

export function assertClaimable(slug: string): void {
  if (!WELL_FORMED.test(slug)) {
    throw new ApiError(400, "BAD_REQUEST", "slug may hold only letters, digits, _ and -.");
  }
  if (RESERVED.has(slug) || PLACEHOLDER.test(slug)) {
    throw new ApiError(400, "BAD_REQUEST", `slug "${slug}" is reserved. Choose another.`);
  }
}

/** True if anyone but `creatorId` has the slug, or gave it up less than `holdDays` ago. */
export async function slugIsTaken(
  db: Db,
  slug: string,
  { creatorId, holdDays, now }: { creatorId: string; holdDays: number; now: Date },
): Promise<boolean> {
  const holds = db
    .selectFrom("slugHolds")
    .select("slug")
    .where("slug", "=", slug)
    .where("previousOwner", "is distinct from", creatorId)
    .where("releasedAt", ">", later(now, -holdDays * DAY));
  const taken = await db
    .selectFrom("creators")
    .select("slug")
    .where("slug", "=", slug)
    .where("id", "!=", creatorId)
    .unionAll(holds)
    .executeTakeFirst();
  return taken !== undefined;
}
