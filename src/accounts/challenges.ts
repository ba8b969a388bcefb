import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { later, MINUTE } from "../platform/clock.ts";
import type { Db, Tables } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";

export type Challenge = Tables["challenges"];

const LIFETIME = 5 * MINUTE;
const LIVE_BEFORE_SHARING = 5;
const SWEPT_PER_CHALLENGE = 100;

/**
 * Anyone can ask for any wallet's challenge, so refusing or evicting at a cap would let a stranger
 * lock the owner out. Past the cap, callers share the newest challenge for the first half of its
 * life instead, which leaves a wallet with seven at most. A nonce is no secret: only the key can
 * answer it.
 */
export async function issueChallenge(
  db: Db,
  { wallet, host, now }: { wallet: string; host: string; now: Date },
): Promise<Challenge> {
  await sweepExpired(db, now);
  return db.transaction().execute(async (tx) => {
    await sql`select pg_advisory_xact_lock(hashtext('challenges'), hashtext(${wallet}))`.execute(
      tx,
    );
    const live = await liveChallenges(tx, wallet, now);
    const shareable = live.find(({ expiresAt }) => expiresAt > later(now, LIFETIME / 2));
    if (shareable && live.length >= LIVE_BEFORE_SHARING) return shareable;

    // With the host in it, a client that signs the bare nonce still signs our domain.
    const nonce = `${host}/${randomBytes(32).toString("hex")}`;
    const challenge = { nonce, wallet, issuedAt: now, expiresAt: later(now, LIFETIME) };
    await tx.insertInto("challenges").values(challenge).execute();
    return challenge;
  });
}

/** Newest first. */
export function liveChallenges(db: Db, wallet: string, now: Date): Promise<Challenge[]> {
  return db
    .selectFrom("challenges")
    .selectAll()
    .where("wallet", "=", wallet)
    .where("expiresAt", ">", now)
    .orderBy("expiresAt", "desc")
    .execute();
}

/** True for exactly one caller, however many try at once. */
export async function spendChallenge(db: Db, { nonce }: Challenge): Promise<boolean> {
  const spent = await db.deleteFrom("challenges").where("nonce", "=", nonce).executeTakeFirst();
  return spent.numDeletedRows > 0n;
}

/** A request adds one row and clears many, so the table needs no job to stay small. */
async function sweepExpired(db: Db, now: Date): Promise<void> {
  await sql`
    delete from challenges where nonce = any(array(
      select nonce from challenges where expires_at <= ${now}
      order by expires_at limit ${SWEPT_PER_CHALLENGE} for update skip locked
    ))`.execute(db);
}

const INVITATION = " wants you to sign in with your Stellar account:";
const EXPIRY_LABEL = "Expires At: ";

const oneTime = z.tuple([z.iso.datetime({ precision: 3 })]);

export function challengeMessage(host: string, challenge: Challenge): string {
  return [
    host + INVITATION,
    challenge.wallet,
    "",
    `Nonce: ${challenge.nonce}`,
    `Issued At: ${challenge.issuedAt.toISOString()}`,
    EXPIRY_LABEL + challenge.expiresAt.toISOString(),
  ].join("\n");
}

/** Finds which of the `live` challenges a message names, or throws what is wrong with it. */
export function challengeNamedIn(
  message: string,
  { host, live, now }: { host: string; live: Challenge[]; now: Date },
): Challenge {
  const lines = message.split("\n");
  if (lines[0]?.toLowerCase() !== (host + INVITATION).toLowerCase()) {
    throw new ApiError(401, "DOMAIN_MISMATCH", `The message is not a sign-in to ${host}.`);
  }

  const challenge = live.find(({ nonce }) => lines.includes(`Nonce: ${nonce}`));
  if (!challenge) {
    throw new ApiError(401, "NONCE_MISSING", "The message holds no live nonce of this wallet.");
  }

  const expiry = oneTime.safeParse(
    lines
      .filter((line) => line.startsWith(EXPIRY_LABEL))
      .map((line) => line.slice(EXPIRY_LABEL.length)),
  );
  if (!expiry.success) {
    const example = EXPIRY_LABEL + challenge.expiresAt.toISOString();
    throw new ApiError(401, "INVALID_EXPIRY", `The message needs one line like "${example}".`);
  }
  if (new Date(expiry.data[0]) <= now) {
    throw new ApiError(401, "CHALLENGE_EXPIRED", "The message has expired. Ask for a new one.");
  }
  return challenge;
}
