import type { z } from "zod";
import { emailAddress } from "../../delivery/channels/email/fields.ts";
import { phoneNumber } from "../../delivery/channels/sms/fields.ts";
import { assertPublic, webhookUrl } from "../../delivery/channels/webhook/fields.ts";
import { formatOfUrl } from "../../delivery/channels/webhook/formats.ts";
import type { Confirmations, ContactRules } from "../../delivery/contacts/confirmations.ts";
import type { Signer } from "../../delivery/contacts/signer.ts";
import {
  hasKeptUnsubscribe,
  keepUnsubscribe,
  restoreUnsubscribe,
} from "../../delivery/contacts/unsubscribing.ts";
import {
  changeEndpoint,
  confirmEndpoints,
  createEndpoint,
  deleteEndpoint,
  endpointsOf,
  lockRecipient,
  unsubscribeAllBut,
  type Endpoint,
  type Owner,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { ENDPOINT_ALERTS } from "../../delivery/endpoints/health.ts";
import { resolveOverlap, typesAskedFor } from "../../delivery/endpoints/overlap.ts";
import {
  changePreferences,
  readPreferences,
  withChannel,
  type Preferences,
} from "../../delivery/preferences/preferences.ts";
import type { ChannelName } from "../../delivery/schema.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError, problemSentence } from "../../platform/http/api-error.ts";
import { isSameSecret } from "../../platform/http/bearer.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { count } from "../../platform/words.ts";
import { PRODUCT } from "../product.ts";
import type { Trigger } from "../triggers/payload.ts";
import { alertsOf } from "./alerts.ts";
import { DEFAULT_PREFERENCES, isSwitchedOff } from "./preferences.ts";

export const CONTACT_RULES: ContactRules = {
  product: PRODUCT,
  purpose: "invoice-email-verification",
  path: "/api/invoices/confirm",
  // Only a party to an invoice has an alert, and a wallet that cost nothing is none.
  isEstablished: async (db, recipient) =>
    (await alertsOf(db, { product: PRODUCT, recipient }, { limit: 1 })).length > 0,
};

export interface SubscriptionParts {
  db: Db;
  clock: Clock;
  vault: Vault;
  settings: Settings;
  confirmations: Confirmations;
  signer: Signer;
}

interface Wanted extends Owner {
  destination: string;
  triggers: Trigger[];
  secret: string | undefined;
  fallback: boolean;
  /** Whoever asks has vouched for the destination, so it needs no confirming. */
  trusted: boolean;
}

export function destinationField(channel: ChannelName, settings: Settings): z.ZodType<string> {
  if (channel === "webhook") return webhookUrl(settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
  return channel === "email" ? emailAddress : phoneNumber;
}

/** The destination as it is stored. Throws an `ApiError` if nothing may be sent to it. */
export function parseDestination(channel: ChannelName, typed: string, settings: Settings): string {
  const { data, error } = destinationField(channel, settings).safeParse(typed);
  if (error) {
    const problem = error.issues[0]?.message ?? "is not valid";
    throw new ApiError(400, "BAD_REQUEST", problemSentence("destination", problem));
  }
  if (channel === "webhook") assertPublic(data, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
  return data;
}

/** An inbox also hears when one of the address's webhooks is in trouble. */
export function eventTypesOf(channel: ChannelName, triggers: string[]): string[] {
  return [...new Set(channel === "email" ? [...triggers, ...ENDPOINT_ALERTS] : triggers)];
}

/** A confirmation goes first, so that a failure to send it changes nothing. */
export async function subscribe(parts: SubscriptionParts, wanted: Wanted): Promise<Endpoint> {
  const { db, clock, vault, settings, confirmations } = parts;
  const { product, recipient, channel, destination } = wanted;
  const who = { product, recipient };
  const most = settings.INVOICES_MAX_SUBSCRIPTIONS;
  const duplicatesIn = (endpoints: Endpoint[]): Endpoint[] => {
    const duplicates = endpoints.filter((each) => isDuplicate(each, wanted, vault));
    if (duplicates.length === 0 && endpoints.length >= most) throw tooMany(most);
    return duplicates;
  };

  const known = duplicatesIn(await endpointsOf(db, who));
  const wasOff = isSwitchedOff(await readPreferences(db, who), "email");
  const hadLeft = await hasKeptUnsubscribe(parts, who, destination);
  if (channel !== "webhook" && (hadLeft || !hasConsent(wanted, known, wasOff))) {
    await confirmations.ask({ ...who, channel, address: destination }, CONTACT_RULES);
  }

  return db.transaction().execute(async (tx) => {
    const now = clock();
    const duplicates = duplicatesIn(await lockRecipient(tx, who));
    const isOff = isSwitchedOff(await readPreferences(tx, who), "email");
    const confirmed = hasConsent(wanted, duplicates, isOff);
    const ids = duplicates.map(({ id }) => id);
    if (confirmed) await confirmEndpoints(tx, ids, now);
    await switchOn(tx, wanted, now, confirmed ? ids : []);

    const [first] = duplicates;
    const endpoint = first
      ? await widen(tx, first, wanted, now)
      : await createEndpoint(
          tx,
          {
            ...who,
            channel,
            address: vault.seal(destination),
            secret: wanted.secret === undefined ? null : vault.seal(wanted.secret),
            eventTypes: eventTypesOf(channel, wanted.triggers),
            format: channel === "webhook" ? formatOfUrl(destination) : null,
            fallback: wanted.fallback,
            confirmed,
          },
          { most, now },
        );
    if (!endpoint) throw tooMany(most);
    const inTx = { ...parts, db: tx };
    const hasLeft = await hasKeptUnsubscribe(inTx, who, destination);
    const stored = hasLeft ? await restoreUnsubscribe(inTx, endpoint) : endpoint;
    await resolveOverlap(tx, vault, who);
    return stored;
  });
}

/** A URL with another secret or other triggers is a webhook of its own, as when a secret is replaced. */
function isDuplicate(endpoint: Endpoint, wanted: Wanted, vault: Vault): boolean {
  if (vault.open(endpoint.address) !== wanted.destination) return false;
  if (wanted.secret === undefined) return true;
  const secret = endpoint.secret && vault.open(endpoint.secret);
  return (
    isSameSecret(wanted.secret, secret ?? "") &&
    endpoint.fallback === wanted.fallback &&
    endpoint.eventTypes.toSorted().join() === wanted.triggers.toSorted().join()
  );
}

/** Nobody can vouch for an inbox that has unsubscribed. */
function hasConsent(
  { channel, trusted }: Wanted,
  duplicates: Endpoint[],
  isEmailOff: boolean,
): boolean {
  if (duplicates.some(({ unsubscribedAt }) => unsubscribedAt !== null)) return false;
  if (trusted || channel === "webhook") return true;
  return duplicates.some(({ confirmed }) => confirmed) && !(channel === "email" && isEmailOff);
}

function widen(
  tx: Db,
  endpoint: Endpoint,
  wanted: Wanted,
  now: Date,
): Promise<Endpoint | undefined> {
  const eventTypes = [...new Set([...typesAskedFor(endpoint), ...wanted.triggers])];
  const fallback = endpoint.fallback && wanted.fallback;
  return changeEndpoint(tx, endpoint.id, { eventTypes, fallback }, now);
}

/**
 * Switches a channel on for the sake of one destination. Email may be off because an inbox asked for
 * that, so each that is not among `consenting` stays silent until it confirms again.
 */
async function switchOn(tx: Db, owner: Owner, now: Date, consenting: number[] = []): Promise<void> {
  const { channel } = owner;
  if (channel === "email" && isSwitchedOff(await readPreferences(tx, owner), channel)) {
    await unsubscribeAllBut(tx, owner, consenting, now);
  }
  const enable = (stored = DEFAULT_PREFERENCES): Preferences => withChannel(stored, channel, true);
  await changePreferences(tx, owner, enable, now);
}

/** Sends a new link or code, and sees to it that confirming is all that is left to do. */
export async function askAgain(
  { db, clock, vault, confirmations }: SubscriptionParts,
  endpoint: Endpoint & { channel: "email" | "sms" },
): Promise<void> {
  const { product, recipient, channel } = endpoint;
  const address = vault.open(endpoint.address) ?? "";
  await confirmations.ask({ product, recipient, channel, address }, CONTACT_RULES);
  await db.transaction().execute(async (tx) => {
    await lockRecipient(tx, endpoint);
    await switchOn(tx, endpoint, clock());
  });
}

/**
 * Returns how many of the address's subscriptions were deleted. An import, or release 0.1.0, may
 * have stored an inbox or a number several times, and those go together.
 */
export function unsubscribe(
  { db, vault, signer }: Pick<SubscriptionParts, "db" | "vault" | "signer">,
  who: Recipient,
  matches: (endpoint: Endpoint) => boolean,
): Promise<number> {
  const identity = ({ id, channel, address }: Endpoint): string | number =>
    channel === "webhook" ? id : (vault.open(address) ?? id);
  return db.transaction().execute(async (tx) => {
    const endpoints = await lockRecipient(tx, who);
    const chosen = new Set(endpoints.filter(matches).map(identity));
    const leaving = endpoints.filter((each) => chosen.has(identity(each)));
    for (const endpoint of leaving) {
      await keepUnsubscribe({ db: tx, vault, signer }, endpoint);
      await deleteEndpoint(tx, endpoint);
    }
    return leaving.length;
  });
}

function tooMany(most: number): ApiError {
  const message = `An address may have ${count(most, "subscription")}. Remove one first.`;
  return new ApiError(409, "SUBSCRIPTION_LIMIT_REACHED", message);
}
