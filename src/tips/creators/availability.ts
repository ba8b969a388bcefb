import { DAY, later, type Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { jarStatus } from "../../payments/jars/mirror.ts";
import { loadClaimants } from "./claimants.ts";
import { flawOf, jarIdOf } from "./slugs.ts";

/** For each creator, so that renaming cannot be used to hoard names. */
const MOST_HELD_SLUGS = 3;

export interface SlugContext {
  db: Db;
  clock: Clock;
  settings: Pick<Settings, "CREATOR_SLUG_HOLD_DAYS">;
}

interface Asker {
  accountId: string;
  wallet: string;
}

/** Whether `asker` could claim this slug or rename to it. It asks the mirror, not the chain. */
export async function slugIsAvailable(
  context: SlugContext,
  slug: string,
  asker: Asker | undefined,
): Promise<boolean> {
  return (
    flawOf(slug) === undefined &&
    !(await slugIsTaken(context, slug, asker)) &&
    !(await jarIsAnothers(context.db, jarIdOf(slug), asker))
  );
}

/** True if anyone has the slug, or if it is on hold for anyone but `asker`. */
export async function slugIsTaken(
  { db, clock, settings }: SlugContext,
  slug: string,
  asker: Asker | undefined,
): Promise<boolean> {
  let holds = db
    .selectFrom("slugHolds")
    .select("slug")
    .where("slug", "=", slug)
    .where("releasedAt", ">", later(clock(), -settings.CREATOR_SLUG_HOLD_DAYS * DAY));
  if (asker) holds = holds.where("previousOwner", "is distinct from", asker.accountId);
  const taken = await db
    .selectFrom("creators")
    .select("slug")
    .where("slug", "=", slug)
    .unionAll(holds)
    .executeTakeFirst();
  return taken !== undefined;
}

/** An anonymous asker may be the jar's owner, so only a claim on it counts against them. */
async function jarIsAnothers(db: Db, jarId: string, asker: Asker | undefined): Promise<boolean> {
  if (asker) {
    const { status } = await jarStatus(db, { jarId, wallet: asker.wallet });
    if (status !== "unregistered") return status === "owned_by_another";
  }
  const claimants = (await loadClaimants(db, [jarId])).get(jarId) ?? [];
  return claimants.some(({ id }) => id !== asker?.accountId);
}

/** Starts the slug's hold afresh. Only `previousOwner` can take it until that ends. */
export async function holdSlug(
  tx: Db,
  hold: { slug: string; previousOwner: string | null; releasedAt: Date },
): Promise<void> {
  await tx
    .insertInto("slugHolds")
    .values(hold)
    .onConflict((conflict) => conflict.column("slug").doUpdateSet(hold))
    .execute();
}

/** Ends the hold on the slug that `owner` has now, and all but their latest few on others. */
export async function trimHolds(tx: Db, owner: { id: string; slug: string }): Promise<void> {
  const latest = tx
    .selectFrom("slugHolds")
    .select("slug")
    .where("previousOwner", "=", owner.id)
    .where("slug", "<>", owner.slug)
    .orderBy("releasedAt", "desc")
    .limit(MOST_HELD_SLUGS);
  await tx
    .deleteFrom("slugHolds")
    .where("previousOwner", "=", owner.id)
    .where("slug", "not in", latest)
    .execute();
}

export function slugTaken(slug: string): ApiError {
  return new ApiError(409, "SLUG_TAKEN", `The name "${slug}" is taken.`);
}
