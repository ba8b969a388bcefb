import type { Confirmations, Contact, LinkKind } from "../../delivery/contacts/confirmations.ts";
import {
  createEndpoint,
  deleteEndpoint,
  endpointsOf,
  lockRecipient,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { ENDPOINT_PAUSED } from "../../delivery/endpoints/health.ts";
import { EVERYTHING, readPreferences } from "../../delivery/preferences/preferences.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Vault } from "../../platform/secrets/vault.ts";

export const EMAIL_LINK: LinkKind = {
  product: "tips",
  purpose: "creator-email-verification",
  path: "/api/v1/creators/email/verify",
};

export interface ContactContext {
  db: Db;
  clock: Clock;
  vault: Vault;
  confirmations: Confirmations;
}

/** The part of a creator's own profile that says how they are reached. */
export interface Reach {
  email: string | null;
  emailVerifiedAt: Date | null;
  emailEnabled: boolean;
  phone: string | null;
  phoneVerifiedAt: Date | null;
  smsEnabled: boolean;
  webhookEnabled: boolean;
}

export function asRecipient(creatorId: string): Recipient {
  return { product: "tips", recipient: creatorId };
}

export async function readReach(
  { db, vault }: { db: Db; vault: Vault },
  creatorId: string,
): Promise<Reach> {
  const who = asRecipient(creatorId);
  const endpoints = await endpointsOf(db, who);
  const { channels } = (await readPreferences(db, who)) ?? EVERYTHING;
  const [email, phone] = ["email", "sms"].map((name) =>
    endpoints.find(({ channel }) => channel === name),
  );
  return {
    email: (email && vault.open(email.address)) ?? null,
    emailVerifiedAt: email?.confirmed ? email.updatedAt : null,
    emailEnabled: channels.includes("email"),
    phone: (phone && vault.open(phone.address)) ?? null,
    phoneVerifiedAt: phone?.confirmed ? phone.updatedAt : null,
    smsEnabled: channels.includes("sms"),
    webhookEnabled: channels.includes("webhook"),
  };
}

/**
 * Sets or clears a creator's one address on a channel. The confirmation goes first, so that a
 * failure to send it leaves the old address in place.
 */
export async function setContact(
  context: ContactContext,
  creatorId: string,
  channel: Contact["channel"],
  address: string | null,
): Promise<void> {
  const { db, clock, vault, confirmations } = context;
  const owner = { ...asRecipient(creatorId), channel };
  const current = (await endpointsOf(db, owner)).find((each) => each.channel === channel);
  const unchanged = current !== undefined && vault.open(current.address) === address;
  if (unchanged && current.confirmed) return;
  if (address !== null) await confirmations.ask({ ...owner, address }, EMAIL_LINK);
  if (unchanged) return;

  await db.transaction().execute(async (tx) => {
    for (const endpoint of await lockRecipient(tx, owner)) {
      if (endpoint.channel === channel) await deleteEndpoint(tx, endpoint);
    }
    if (address === null) return;
    const eventTypes = ["tip.received", ENDPOINT_PAUSED];
    await createEndpoint(
      tx,
      { ...owner, address: vault.seal(address), secret: null, eventTypes, confirmed: false },
      { most: 1, now: clock() },
    );
  });
}
