import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import type { Preview } from "./document.ts";

export async function creatorPreview(
  db: Db,
  settings: Settings,
  slug: string,
): Promise<Preview | undefined> {
  const creator = await db
    .selectFrom("creators")
    .select(["displayName", "bio", "avatarUrl"])
    .where("slug", "=", slug)
    .executeTakeFirst();
  if (!creator) return undefined;

  const name = creator.displayName ?? `@${slug}`;
  return {
    title: `Support ${name} · ${settings.APP_NAME}`,
    description: creator.bio ?? `Send ${name} a tip in USDC, straight from your Stellar wallet.`,
    url: `${settings.APP_BASE_URL}/${slug}`,
    image: creator.avatarUrl ?? undefined,
  };
}
