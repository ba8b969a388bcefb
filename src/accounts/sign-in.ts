import { randomUUID } from "node:crypto";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { challengeNamedIn } from "./challenge-message.ts";
import { liveChallenges, spendChallenge, type Challenge } from "./challenges.ts";
import type { Profiles } from "./profiles.ts";
import { isSignedBy } from "./signature.ts";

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
  { db, profiles }: { db: Db; profiles: Profiles },
  attempt: Attempt,
): Promise<{ accountId: string; slug: string; generation: number; isNewUser: boolean }> {
  const { wallet, now } = attempt;
  const challenge = answeredChallenge(await liveChallenges(db, wallet, now), attempt);

  return db.transaction().execute(async (tx) => {
    if (!(await spendChallenge(tx, challenge))) throw noChallenge();

    const { id, generation, isNew } = await findOrInsertAccount(tx, wallet, now);
    if (isNew) await profiles.create(tx, { id, wallet }, now);
    const profile = await profiles.describe(tx, id);
    if (!profile) throw new Error(`Account ${id} has no profile.`);
    return { accountId: id, slug: profile.slug, generation, isNewUser: isNew };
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
