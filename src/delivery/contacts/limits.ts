import { randomUUID } from "node:crypto";
import { DAY, HOUR, MINUTE } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { duration } from "../../platform/words.ts";
import type { Recipient } from "../endpoints/endpoints.ts";
import { drawQuotas, windowEnd, type Quota } from "../quotas.ts";
import type { Signer } from "./signer.ts";

/** Who asks for a confirmation, and where to. */
export interface Requester extends Recipient {
  channel: "email" | "sms";
  address: string;
  /** Has done nothing on chain yet. */
  isNewcomer: boolean;
}

/** A quota, with what to say when it is used up. */
interface Limit extends Quota {
  refusal: string;
}

/** The part of the day's confirmations that all newcomers together may have. */
const NEWCOMERS_SHARE = 1 / 4;
const DAILY_FOR_ONE_USER = { email: 20, sms: 6 };

/** Wallets cost nothing, so most limits count by destination, or over everyone. */
export function sendingLimits(signer: Signer, requester: Requester, settings: Settings): Limit[] {
  const { channel, product, recipient, isNewcomer } = requester;
  const destination = destinationKey(signer, requester);
  const user = `${product}:${recipient}`;
  const [sent, daily] =
    channel === "sms"
      ? ["codes", settings.SMS_CONFIRMATIONS_PER_DAY]
      : ["confirmation mails", settings.EMAIL_CONFIRMATIONS_PER_DAY];
  const toDestination = `Too many ${sent} have gone there.`;
  const fromUser = `You have asked for too many ${sent}.`;
  const overall = `This server has sent all of today's ${sent}`;

  const limits = [
    limit(`confirm-hour:${destination}`, 3, HOUR, toDestination),
    limit(`confirm-day:${destination}`, 6, DAY, toDestination),
    limit(`ask-minute:${user}`, settings.EMAIL_VERIFICATION_RATE_LIMIT, MINUTE, fromUser),
    limit(`ask-day:${channel}:${user}`, DAILY_FOR_ONE_USER[channel], DAY, fromUser),
    limit(`confirm-all:${channel}`, daily, DAY, `${overall}.`),
  ];
  if (!isNewcomer) return limits;
  const share = Math.floor(daily * NEWCOMERS_SHARE);
  return [...limits, limit(`confirm-new:${channel}`, share, DAY, `${overall} for new accounts.`)];
}

export function guessingLimits(signer: Signer, requester: Requester): Limit[] {
  const destination = destinationKey(signer, requester);
  return [
    limit(`guess-hour:${destination}`, 5, HOUR, "Too many tries."),
    limit(`guess-day:${destination}`, 15, DAY, "Too many tries."),
  ];
}

/** Takes one from every limit, or takes none and throws a 429 that says when to come back. */
export function spend(db: Db, limits: Limit[], now: Date, code: string): Promise<void> {
  const ticket = randomUUID().slice(0, 8);
  const draws = limits.map((quota) => ({ quota, ticket }));
  const waitFor = (quota: Quota): number => windowEnd(quota, now).getTime() - now.getTime();
  return db.transaction().execute(async (tx) => {
    const refused = (await drawQuotas(tx, draws, now)).map(({ quota }) => quota);
    const [longest] = refused.sort((a, b) => waitFor(b) - waitFor(a));
    if (!longest) return;
    throw new ApiError(429, code, `${longest.refusal} Try again in ${duration(waitFor(longest))}.`);
  });
}

function limit(key: string, most: number, windowMs: number, refusal: string): Limit {
  return { key, most, windowMs, refusal };
}

/**
 * `a.b+1@x` and `ab+2@x` usually reach one inbox, so they count as one. Newcomers are counted apart,
 * or one of them could lock an established user out of that user's own address.
 */
function destinationKey(signer: Signer, { address, isNewcomer }: Requester): string {
  const inbox = address.replace(
    /^([^@]*)@/,
    (_, local: string) => `${local.replace(/\+.*|\./g, "")}@`,
  );
  return signer.digest("destination", inbox, String(isNewcomer)).toString("base64url");
}
