import { createHash, randomUUID } from "node:crypto";
import { StrKey } from "@stellar/stellar-sdk/base";
import { createSigner } from "fast-jwt";
import { generateSecret } from "../../src/delivery/channels/webhook/signature.ts";
import type { ChannelName } from "../../src/delivery/schema.ts";
import { DAY } from "../../src/platform/clock.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { withStorage } from "./stage.ts";

const ROWS_PER_INSERT = 2000;

/** The same valid address for the same name. */
export function walletOf(name: string): string {
  return StrKey.encodeEd25519PublicKey(createHash("sha256").update(name).digest());
}

export function slugOf(n: number): string {
  return `creator-${n}`;
}

export function sessionOf({ JWT_SECRET: key = "" }: Environment, slug: string): string {
  return createSigner({ key, expiresIn: DAY })({ sub: slug, wallet: walletOf(slug) });
}

/** Adds `count` creators, whose ids are their slugs, with a webhook each under `receiverUrl`. */
export async function addCreators(
  environment: Environment,
  count: number,
  receiverUrl?: string,
): Promise<void> {
  const now = new Date();
  await withStorage(environment, async ({ db }) => {
    for (const slugs of batchesOfSlugs(count)) {
      const accounts = slugs.map((id) => ({ id, wallet: walletOf(id), createdAt: now }));
      const creators = accounts.map((account) => ({
        ...account,
        slug: account.id,
        jarId: `@${account.id}`,
        claimedAt: now,
        updatedAt: now,
      }));
      await db.insertInto("accounts").values(accounts).execute();
      await db.insertInto("creators").values(creators).execute();
    }
  });
  if (receiverUrl === undefined) return;
  await addEndpoints(environment, count, "webhook", (slug) => `${receiverUrl}/${slug}`);
}

/** Gives each of the first `count` creators a confirmed endpoint. */
export function addEndpoints(
  environment: Environment,
  count: number,
  channel: ChannelName,
  addressOf: (slug: string) => string,
): Promise<void> {
  const now = new Date();
  return withStorage(environment, async ({ db, vault }) => {
    for (const slugs of batchesOfSlugs(count)) {
      const endpoints = slugs.map((slug) => ({
        publicId: randomUUID(),
        product: "tips",
        recipient: slug,
        channel,
        address: vault.seal(addressOf(slug)),
        secret: channel === "webhook" ? vault.seal(generateSecret()) : null,
        eventTypes: ["tip.received"],
        createdAt: now,
        updatedAt: now,
      }));
      await db.insertInto("endpoints").values(endpoints).execute();
    }
  });
}

function* batchesOfSlugs(count: number): Generator<string[]> {
  for (let first = 0; first < count; first += ROWS_PER_INSERT) {
    const length = Math.min(ROWS_PER_INSERT, count - first);
    yield Array.from({ length }, (_, offset) => slugOf(first + offset));
  }
}
