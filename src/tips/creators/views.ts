import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { reachShape, readReach } from "../alerts/contacts.ts";
import { jarStatus, splitsShape, jarStatusShape } from "../../payments/jars/mirror.ts";
import type { Creator } from "./profiles.ts";

export const publicCreatorShape = z.object({
  id: z.string(),
  slug: z.string(),
  displayName: z.string().nullable(),
  bio: z.string().nullable(),
  avatarUrl: z.string().nullable(),
  jarId: z.string(),
  jar: jarStatusShape,
  splits: splitsShape.describe("What the creator entered. Tips are divided by `jar.splits`."),
  createdAt: timestamp,
});

export const creatorShape = publicCreatorShape.extend({
  walletAddress: z.string(),
  ...reachShape.shape,
  claimedAt: timestamp.nullable().describe("Null while the slug is a placeholder."),
  updatedAt: timestamp,
});

export async function showPublicCreator(
  db: Db,
  creator: Creator,
): Promise<z.infer<typeof publicCreatorShape>> {
  const { id, slug, displayName, bio, avatarUrl, jarId, splits, createdAt } = creator;
  const jar = await jarStatus(db, creator);
  return { id, slug, displayName, bio, avatarUrl, jarId, jar, splits, createdAt };
}

export async function showCreator(
  { db, vault }: { db: Db; vault: Vault },
  creator: Creator,
): Promise<z.infer<typeof creatorShape>> {
  return {
    ...(await showPublicCreator(db, creator)),
    walletAddress: creator.wallet,
    ...(await readReach({ db, vault }, creator.id)),
    claimedAt: creator.claimedAt,
    updatedAt: creator.updatedAt,
  };
}
