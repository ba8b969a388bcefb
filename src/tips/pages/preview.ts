import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { slugParams } from "../creators/shapes.ts";

/** What a link to a creator's page shows where it is shared. Undefined if `name` is no creator's. */
export async function creatorPreview(
  { db, settings }: { db: Db; settings: Settings },
  name: string,
): Promise<{ title: string; description: string; url: string; image?: string } | undefined> {
  const slug = slugParams.safeParse({ slug: name }).data?.slug;
  if (slug === undefined) return undefined;
  const creator = await db
    .selectFrom("creators")
    .select(["displayName", "bio", "avatarUrl"])
    .where("slug", "=", slug)
    .executeTakeFirst();
  if (!creator) return undefined;

  const shown = creator.displayName ?? `@${slug}`;
  return {
    title: `Support ${shown} · ${settings.APP_NAME}`,
    description: creator.bio ?? `Send ${shown} a tip in USDC, straight from your Stellar wallet.`,
    url: `${settings.APP_BASE_URL}/${slug}`,
    image: creator.avatarUrl ?? undefined,
  };
}
