import { z } from "zod";
import { storableText } from "../../platform/http/fields.ts";
import { accountAddress } from "../../platform/stellar-address.ts";
import { WHOLE_BPS } from "../../payments/shares.ts";
import { jarIdOf, WELL_FORMED } from "./slugs.ts";

const MOST_SPLITS = 50;
const LONGEST_URL = 2048;

/** A slug as people type it. */
export const handle = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((text) => text.replace(/^@/, ""));

export const slugField = handle.min(3).max(32);

/** For a path that names a creator. A reserved slug passes, since imported data may hold one. */
export const slugParams = z.object({
  slug: slugField.regex(WELL_FORMED, "may hold only letters, digits, _ and -"),
});

export const jarIdField = handle.overwrite(jarIdOf);

/** Blank clears the field. */
function profileText(most: number): z.ZodType<string | null | undefined> {
  return storableText
    .trim()
    .max(most)
    .transform((text) => text || null)
    .nullish();
}

const httpsUrl = z
  .url({ protocol: /^https$/, normalize: true, error: "must be an https URL" })
  .max(LONGEST_URL);

export const profileFields = {
  displayName: profileText(80),
  bio: profileText(300),
  avatarUrl: profileText(LONGEST_URL).pipe(httpsUrl.nullish()),
};

export const splitsField = z
  .array(z.object({ to: accountAddress, bps: z.int().min(1).max(WHOLE_BPS) }))
  .max(MOST_SPLITS)
  .refine(
    (splits) => new Set(splits.map(({ to }) => to)).size === splits.length,
    "must name each recipient once",
  )
  .refine(
    (splits) => splits.reduce((sum, { bps }) => sum + bps, 0) <= WHOLE_BPS,
    `must add up to at most ${WHOLE_BPS} bps`,
  );
