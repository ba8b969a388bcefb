import type { Confirmations, LinkKind } from "../../delivery/contacts/confirmations.ts";
import {
  confirmEndpoints,
  createEndpoint,
  deleteEndpoint,
  endpointsOf,
  lockRecipient,
  type Endpoint,
  type Owner,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { ENDPOINT_PAUSED } from "../../delivery/endpoints/health.ts";
import { resolveOverlap } from "../../delivery/endpoints/overlap.ts";
import {
  changePreferences,
  withChannel,
  type Preferences,
} from "../../delivery/preferences/preferences.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { PRODUCT } from "../product.ts";
import type { Trigger } from "../triggers/payload.ts";
import { DEFAULT_PREFERENCES } from "./preferences.ts";

export const EMAIL_LINK: LinkKind = {
  product: PRODUCT,
  purpose: "invoice-email-verification",
  path: "/api/invoices/confirm",
};

export interface SubscriptionParts {
  db: Db;
  clock: Clock;
  vault: Vault;
  settings: Settings;
  confirmations: Confirmations;
}

interface Wanted extends Owner {
  destination: string;
  triggers: Trigger[];
  secret: string | undefined;
  fallback: boolean;
  /** Whoever asks has vouched for the destination, so it needs no confirming. */
  trusted: boolean;
}

/** A confirmation goes first, so that a failure to send it changes nothing. */
export async function subscribe(parts: SubscriptionParts, wanted: Wanted): Promise<Endpoint> {
  const { db, clock, vault, settings, confirmations } = parts;
  const { product, recipient, channel, destination, triggers, secret, fallback } = wanted;
  const who = { product, recipient };
  const most = settings.INVOICES_MAX_SUBSCRIPTIONS;
  const twinsIn = (endpoints: Endpoint[]): Endpoint[] =>
    endpoints.filter((each) => vault.open(each.address) === destination);
  const isConfirmed = (endpoints: Endpoint[]): boolean =>
    wanted.trusted || channel === "webhook" || twinsIn(endpoints).some((twin) => twin.confirmed);

  const before = await endpointsOf(db, who);
  if (before.length >= most) throw tooMany(most);
  if (channel !== "webhook" && !isConfirmed(before)) {
    await confirmations.ask({ ...who, channel, address: destination }, EMAIL_LINK);
  }

  return db.transaction().execute(async (tx) => {
    const now = clock();
    const existing = await lockRecipient(tx, who);
    const endpoint = await createEndpoint(
      tx,
      {
        ...who,
        channel,
        address: vault.seal(destination),
        secret: secret === undefined ? null : vault.seal(secret),
        eventTypes: channel === "email" ? [...triggers, ENDPOINT_PAUSED] : triggers,
        fallback,
        confirmed: isConfirmed(existing),
      },
      { most: most - existing.filter((each) => each.channel !== channel).length, now },
    );
    if (!endpoint) throw tooMany(most);

    // A twin may be the one that gets a shared trigger.
    const twinIds = twinsIn(existing).map(({ id }) => id);
    if (endpoint.confirmed) await confirmEndpoints(tx, twinIds, now);
    await resolveOverlap(tx, vault, who);
    const enable = (stored = DEFAULT_PREFERENCES): Preferences =>
      withChannel(stored, channel, true);
    await changePreferences(tx, who, enable, now);
    return endpoint;
  });
}

/** Answers how many of the address's subscriptions matched. */
export function unsubscribe(
  { db, vault }: { db: Db; vault: Vault },
  who: Recipient,
  matches: (endpoint: Endpoint) => boolean,
): Promise<number> {
  return db.transaction().execute(async (tx) => {
    const matching = (await lockRecipient(tx, who)).filter(matches);
    for (const endpoint of matching) await deleteEndpoint(tx, endpoint);
    await resolveOverlap(tx, vault, who);
    return matching.length;
  });
}

export function findSubscription(db: Db, id: number): Promise<Endpoint | undefined> {
  return db
    .selectFrom("endpoints")
    .selectAll()
    .where((row) => row("id", "=", row.cast<number>(row.val(id), "bigint")))
    .where("product", "=", PRODUCT)
    .executeTakeFirst();
}

function tooMany(most: number): ApiError {
  const message = `An address may have ${most} subscriptions (INVOICES_MAX_SUBSCRIPTIONS).`;
  return new ApiError(409, "SUBSCRIPTION_LIMIT_REACHED", `${message} Remove one first.`);
}
