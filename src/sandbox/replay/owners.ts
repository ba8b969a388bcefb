import { randomBytes } from "node:crypto";
import { Keypair } from "@stellar/stellar-sdk";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Api } from "../api.ts";
import { emittedBy } from "../chain/sc-values.ts";
import { jarRenamed } from "../chain/splitter/layouts.ts";
import { enrolCreator } from "../creator.ts";
import type { Stage } from "../stage.ts";

const SLUG_IN_JAR_ID = /^@([a-z0-9_-]{3,32})$/;

export interface Owner {
  api: Api;
  /** The creator claimed another id, and renamed that jar on chain. */
  byRename: boolean;
}

/** A creator who owns the jar, has it as their own in the product, and has a webhook. */
export async function enrolOwner(stage: Stage, jarId: string): Promise<Owner> {
  const { chain, splitter } = stage;
  const wallet = Keypair.random();
  splitter.seedJar({ jarId, owner: wallet.publicKey() });

  const slug = SLUG_IN_JAR_ID.exec(jarId)?.[1];
  if (slug !== undefined) {
    try {
      return { api: await enrolCreator(stage, wallet, { slug }), byRename: false };
    } catch (error) {
      const reserved = error instanceof ApiError && error.statusCode === 400;
      if (!reserved) throw error;
    }
  }

  // Older contracts take ids that no one can claim, but a creator follows their jar's rename.
  const spareId = spareJarId();
  splitter.seedJar({ jarId: spareId, owner: wallet.publicKey() });
  const api = await enrolCreator(stage, wallet, { slug: spareId.slice(1) });
  chain.submit([emittedBy(splitter.contractId, jarRenamed(splitter.generation, spareId, jarId))]);
  return { api, byRename: true };
}

/** A claimable id that no recording uses. */
export function spareJarId(): string {
  return `@${randomBytes(16).toString("hex")}`;
}
