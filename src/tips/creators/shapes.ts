import { z } from "zod";
import { storableText, timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { accountAddress } from "../../platform/stellar-address.ts";
import { WHOLE_BPS } from "../books/shares.ts";
import type { Creator } from "./profiles.ts";
import { jarIdOf, WELL_FORMED } from "./slugs.ts";

const MOST_SPLITS = 50;

const handle = z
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
export function profileText(most: number): z.ZodType<string | null | undefined> {
  return storableText
    .trim()
    .max(most)
    .transform((text) => text || null)
    .nullish();
}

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

export const creatorShape = z.object({
  id: z.string(),
  slug: z.string(),
  displayName: z.string().nullable(),
  bio: z.string().nullable(),
  avatarUrl: z.string().nullable(),
  jarId: z.string(),
  splits: z.array(z.object({ to: z.string(), bps: z.int() })),
  createdAt: timestamp,
  walletAddress: z.string(),
  email: z.string().nullable(),
  emailVerifiedAt: timestamp.nullable(),
  emailEnabled: z.boolean(),
  webhookEnabled: z.boolean(),
  updatedAt: timestamp,
});

export function showCreator(creator: Creator, vault: Vault): z.infer<typeof creatorShape> {
  const email = creator.email && vault.open(creator.email);
  return { ...creator, walletAddress: creator.wallet, email: email ?? null };
}
