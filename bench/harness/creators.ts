import { createHash } from "node:crypto";
import { StrKey } from "@stellar/stellar-sdk";
import { openStorage } from "../../src/cli/storage.ts";
import { generateSecret } from "../../src/delivery/channels/webhook/signature.ts";
import { createEndpoint } from "../../src/delivery/endpoints/endpoints.ts";
import { readSettings, type Environment } from "../../src/platform/config/settings.ts";

/** The same valid address for the same name. */
export function walletOf(name: string): string {
  return StrKey.encodeEd25519PublicKey(createHash("sha256").update(name).digest());
}

export function slugOf(n: number): string {
  return `creator-${n}`;
}

/** Adds `count` creators, whose ids are their slugs, with one webhook each under `receiverUrl`. */
export async function addCreators(
  environment: Environment,
  count: number,
  receiverUrl: string,
): Promise<void> {
  const storage = await openStorage(readSettings(environment));
  const { db, vault } = storage;
  const now = new Date();
  for (let n = 0; n < count; n++) {
    const slug = slugOf(n);
    const account = { id: slug, wallet: walletOf(slug), createdAt: now };
    const creator = { ...account, slug, jarId: `@${slug}`, claimedAt: now, updatedAt: now };
    await db.insertInto("accounts").values(account).execute();
    await db.insertInto("creators").values(creator).execute();
    await createEndpoint(
      db,
      {
        product: "tips",
        recipient: slug,
        channel: "webhook",
        address: vault.seal(`${receiverUrl}/${slug}`),
        secret: vault.seal(generateSecret()),
        eventTypes: ["tip.received"],
      },
      { most: 1, now },
    );
  }
  await storage.close();
}
