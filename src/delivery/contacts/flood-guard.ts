import { randomUUID } from "node:crypto";
import { DAY, HOUR, MINUTE } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { drawQuotas, windowEnd, type Quota } from "../quotas.ts";
import type { Contact } from "./confirmations.ts";
import type { Signer } from "./signer.ts";

/** Wallets cost nothing, so most limits count by destination, or over everyone. */
export function sendingQuotas(signer: Signer, contact: Contact, settings: Settings): Quota[] {
  const destination = destinationKey(signer, contact);
  const asker = `${contact.product}:${contact.recipient}`;
  const quotas = [
    { key: `confirm-hour:${destination}`, most: 3, windowMs: HOUR },
    { key: `confirm-day:${destination}`, most: 6, windowMs: DAY },
    { key: `ask-minute:${asker}`, most: settings.EMAIL_VERIFICATION_RATE_LIMIT, windowMs: MINUTE },
    { key: `ask-day:${asker}`, most: 20, windowMs: DAY },
  ];
  const bill = { key: "confirm-texts", most: settings.SMS_CONFIRMATIONS_PER_DAY, windowMs: DAY };
  return contact.channel === "sms" ? [...quotas, bill] : quotas;
}

export function guessingQuotas(signer: Signer, contact: Contact): Quota[] {
  const destination = destinationKey(signer, contact);
  return [
    { key: `guess-hour:${destination}`, most: 5, windowMs: HOUR },
    { key: `guess-day:${destination}`, most: 15, windowMs: DAY },
  ];
}

/** Takes one from every quota, or takes none and throws a 429 that says when to come back. */
export function spend(
  db: Db,
  quotas: Quota[],
  { now, code, what }: { now: Date; code: string; what: string },
): Promise<void> {
  const ticket = randomUUID().slice(0, 8);
  return db.transaction().execute(async (tx) => {
    const refused = await drawQuotas(
      tx,
      quotas.map((quota) => ({ quota, ticket })),
      now,
    );
    if (refused.length === 0) return;
    const until = new Date(
      Math.max(...refused.map(({ quota }) => windowEnd(quota, now).getTime())),
    );
    throw new ApiError(429, code, `Too many ${what}. Try again after ${until.toISOString()}.`);
  });
}

/** `a.b+1@x` and `ab+2@x` usually reach one inbox, so they count as one. */
function destinationKey(signer: Signer, { address }: Contact): string {
  const inbox = address.replace(
    /^([^@]*)@/,
    (_, local: string) => `${local.replace(/\+.*|\./g, "")}@`,
  );
  return signer.digest("destination", inbox).toString("base64url");
}
