import { ok, warning, type Finding } from "../../../platform/health/check.ts";

const MOST_NAMED = 100;

/** An import brings such slugs, and so does a release that reserves another name. */
export function checkSlugs(flawed: string[]): Finding {
  if (flawed.length === 0) return ok("Nobody holds a reserved slug.");
  const named = flawed.slice(0, MOST_NAMED).join(", ");
  const more = flawed.length > MOST_NAMED ? ` and ${flawed.length - MOST_NAMED} more` : "";
  return warning(
    `These slugs are reserved or malformed, so their pages may not open: ${named}${more}.`,
    "Ask each creator to rename, with `PATCH /api/v1/creators/me/slug`. They keep jar and tips.",
  );
}
