import type { Db } from "../../platform/database/database.ts";
import { ok, warning, type Finding } from "../../platform/health/check.ts";
import { flawOf } from "./slugs.ts";

const MOST_NAMED = 100;
const SLUGS_A_PAGE = 10_000;

/** An import brings such slugs, and so does a release that reserves another name. */
export async function checkSlugs(db: Db): Promise<Finding> {
  const flawed = await flawedSlugs(db);
  if (flawed.length === 0) return ok("Nobody holds a reserved slug.");
  const named = flawed.slice(0, MOST_NAMED).join(", ");
  const more = flawed.length > MOST_NAMED ? ` and ${flawed.length - MOST_NAMED} more` : "";
  return warning(
    `These slugs are reserved or malformed, so their pages may not open: ${named}${more}.`,
    "Ask each creator to rename, with `PATCH /api/v1/creators/me/slug`. They keep jar and tips.",
  );
}

async function flawedSlugs(db: Db): Promise<string[]> {
  const flawed: string[] = [];
  for (let after: string | undefined = ""; after !== undefined;) {
    const page: { slug: string }[] = await db
      .selectFrom("creators")
      .select("slug")
      .where("claimedAt", "is not", null)
      .where("slug", ">", after)
      .orderBy("slug")
      .limit(SLUGS_A_PAGE)
      .execute();
    flawed.push(...page.map(({ slug }) => slug).filter(flawOf));
    after = page.at(-1)?.slug;
  }
  return flawed;
}
