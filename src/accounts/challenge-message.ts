import { z } from "zod";
import { ApiError } from "../platform/http/api-error.ts";
import type { Challenge } from "./challenges.ts";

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
