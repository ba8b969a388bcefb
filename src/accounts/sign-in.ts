import { randomUUID } from "node:crypto";
import { Keypair } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { challengeNamedIn, liveChallenges, spendChallenge, type Challenge } from "./challenges.ts";
import type { Profiles } from "./profiles.ts";
import type { Sessions } from "./sessions.ts";

export interface SignInParts {
  db: Db;
  profiles: Profiles;
  sessions: Sessions;
  /** Asks the chain. Undefined if the account does not exist yet. */
  weightsOf(wallet: string): Promise<Weights | undefined>;
}

export interface Weights {
  masterWeight: number;
  mediumThreshold: number;
}

interface Attempt {
  wallet: string;
  /** Absent when the wallet signed the bare nonce. */
  message: string | undefined;
  signature: string;
  host: string;
  now: Date;
}

/** Only a right answer spends a challenge. If a wrong one did, anyone could spend the owner's. */
export async function signIn(
  parts: SignInParts,
  attempt: Attempt,
): Promise<{ jwt: string; isNewUser: boolean }> {
  const { db, profiles, sessions } = parts;
  const { wallet, now } = attempt;
  const challenge = answeredChallenge(await liveChallenges(db, wallet, now), attempt);
  await requireControl(parts, wallet);

  return db.transaction().execute(async (tx) => {
    if (!(await spendChallenge(tx, challenge))) throw noChallenge();

    const { id, generation, isNew } = await findOrInsertAccount(tx, wallet, now);
    if (isNew) await profiles.create(tx, { id, wallet }, now);
    const profile = await profiles.describe(tx, id);
    if (!profile) throw new Error(`Account ${id} has no profile.`);
    const jwt = sessions.issue({ accountId: id, wallet, slug: profile.slug, generation });
    return { jwt, isNewUser: isNew };
  });
}

function answeredChallenge(
  live: Challenge[],
  { wallet, message, signature, host, now }: Attempt,
): Challenge {
  if (live.length === 0) throw noChallenge();

  const candidates =
    message === undefined ? live : [challengeNamedIn(message, { host, live, now })];
  const answered = candidates.find(({ nonce }) => isSignedBy(wallet, message ?? nonce, signature));
  if (answered) return answered;

  const signed = message === undefined ? "a live nonce" : "the message";
  throw new ApiError(
    401,
    "SIGNATURE_INVALID",
    `This is not the wallet's SEP-53 signature of ${signed}.`,
  );
}

/** The key must be able to pay from the account by itself, as it can from one not yet funded. */
async function requireControl(parts: SignInParts, wallet: string): Promise<void> {
  const weights = await parts.weightsOf(wallet);
  if (!weights || weights.masterWeight >= Math.max(1, weights.mediumThreshold)) return;

  // A key is often disabled because it leaked, and its thief may have signed in before that.
  await parts.sessions.endAll(wallet);
  throw new ApiError(
    403,
    "KEY_NOT_IN_CONTROL",
    "This key cannot sign for the account by itself: it was disabled, or the account needs " +
      "several signatures. Sign in with an account that its own key controls.",
  );
}

async function findOrInsertAccount(
  tx: Db,
  wallet: string,
  now: Date,
): Promise<{ id: string; generation: number; isNew: boolean }> {
  const newId = randomUUID();
  const { id, sessionGeneration: generation } = await tx
    .insertInto("accounts")
    .values({ id: newId, wallet, createdAt: now, signedInAt: now })
    // The update also locks an existing row against deletion until we commit.
    .onConflict((conflict) => conflict.column("wallet").doUpdateSet({ signedInAt: now }))
    .returning(["id", "sessionGeneration"])
    .executeTakeFirstOrThrow();
  return { id, generation, isNew: id === newId };
}

function noChallenge(): ApiError {
  return new ApiError(
    401,
    "CHALLENGE_NOT_FOUND",
    "The challenge was used, has expired or was never issued. Ask for a new one.",
  );
}

const HEX = /^[0-9a-f]{128}$/i;
const BASE64 = /^[A-Za-z0-9+/]{86}(==)?$/;

/** Wallets disagree on how to write a signature's 64 bytes. */
export const signatureText = z
  .string()
  .trim()
  .refine(
    (text) => HEX.test(text) || BASE64.test(text),
    "must be 64 bytes, as 128 hex characters or as base64",
  );

/** Checks a SEP-53 signature, given as `signatureText` accepts it. */
export function isSignedBy(
  wallet: string,
  message: string | Uint8Array,
  signature: string,
): boolean {
  const bytes = Buffer.from(signature, HEX.test(signature) ? "hex" : "base64");
  return Keypair.fromPublicKey(wallet).verifyMessage(message, bytes);
}
