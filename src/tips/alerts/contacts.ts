import { z } from "zod";
import type { Confirmations, Contact, LinkKind } from "../../delivery/contacts/confirmations.ts";
import {
  createEndpoint,
  deleteEndpoint,
  endpointsOf,
  lockRecipient,
  type Endpoint,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { ENDPOINT_PAUSED } from "../../delivery/endpoints/health.ts";
import { EVERYTHING, readPreferences } from "../../delivery/preferences/preferences.ts";
import type { ChannelName } from "../../delivery/schema.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";

export const EMAIL_LINK: LinkKind = {
  product: "tips",
  purpose: "creator-email-verification",
  path: "/api/v1/creators/email/verify",
};

/** What goes to an inbox or a phone. */
export const ALERT_TYPES = ["tip.received", ENDPOINT_PAUSED] as const;

export interface ContactContext {
  db: Db;
  clock: Clock;
  vault: Vault;
  confirmations: Confirmations;
}

/** The part of a creator's own profile that says how they are reached. */
export const reachShape = z.object({
  email: z.string().nullable(),
  emailVerifiedAt: timestamp.nullable(),
  emailEnabled: z.boolean(),
  phone: z.string().nullable(),
  phoneVerifiedAt: timestamp.nullable(),
  smsEnabled: z.boolean(),
  webhookEnabled: z.boolean(),
});

export function asRecipient(creatorId: string): Recipient {
  return { product: "tips", recipient: creatorId };
}

export async function readReach(
  { db, vault }: { db: Db; vault: Vault },
  creatorId: string,
): Promise<z.output<typeof reachShape>> {
  const who = asRecipient(creatorId);
  const endpoints = await endpointsOf(db, who);
  const { channels } = (await readPreferences(db, who)) ?? EVERYTHING;
  const [email, phone] = ["email", "sms"].map((name) =>
    endpoints.find(({ channel }) => channel === name),
  );
  return {
    email: (email && vault.open(email.address)) ?? null,
    emailVerifiedAt: confirmedAt(email),
    emailEnabled: channels.includes("email"),
    phone: (phone && vault.open(phone.address)) ?? null,
    phoneVerifiedAt: confirmedAt(phone),
    smsEnabled: channels.includes("sms"),
    webhookEnabled: channels.includes("webhook"),
  };
}

/** Confirming is the last change that an address or a number ever gets. */
export function confirmedAt(contact: Endpoint | undefined): Date | null {
  return contact?.confirmed ? contact.updatedAt : null;
}

/**
 * Sets or clears a creator's one address on each channel that is given. Confirmations go first, so
 * that a failure to send one changes nothing.
 */
export async function setContacts(
  { db, clock, vault, confirmations }: ContactContext,
  creatorId: string,
  wanted: Record<Contact["channel"], string | null | undefined>,
): Promise<void> {
  const who = asRecipient(creatorId);
  const endpoints = await endpointsOf(db, who);
  const changes = new Map<ChannelName, string | null>();
  for (const channel of ["email", "sms"] as const) {
    const address = wanted[channel];
    if (address === undefined) continue;
    const same = endpoints.find(
      (each) => each.channel === channel && vault.open(each.address) === address,
    );
    if (!same) changes.set(channel, address);
    if (address !== null && !same?.confirmed) {
      await confirmations.ask({ ...who, channel, address }, EMAIL_LINK);
    }
  }
  if (changes.size === 0) return;

  await db.transaction().execute(async (tx) => {
    for (const endpoint of await lockRecipient(tx, who)) {
      if (changes.has(endpoint.channel)) await deleteEndpoint(tx, endpoint);
    }
    for (const [channel, address] of changes) {
      if (address === null) continue;
      const endpoint = { ...who, channel, address: vault.seal(address), secret: null };
      await createEndpoint(
        tx,
        { ...endpoint, eventTypes: [...ALERT_TYPES], confirmed: false },
        { most: 1, now: clock() },
      );
    }
  });
}
