import { z } from "zod";
import type {
  Confirmations,
  Contact,
  ContactRules,
} from "../../delivery/contacts/confirmations.ts";
import {
  createEndpoint,
  deleteEndpoint,
  endpointsOf,
  lockRecipient,
  type Endpoint,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { ENDPOINT_ALERTS } from "../../delivery/endpoints/health.ts";
import { EVERYTHING, readPreferences } from "../../delivery/preferences/preferences.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { jarStatus } from "../../payments/jars/mirror.ts";

export const CONTACT_RULES: ContactRules = {
  product: "tips",
  purpose: "creator-email-verification",
  path: "/api/v1/creators/email/confirm",
  apiPath: "/api/v1/creators/email/verify",
  onePerChannel: true,
  isEstablished: ownsJar,
};

/** What goes to an inbox or a phone. */
export const ALERT_TYPES = ["tip.received", ...ENDPOINT_ALERTS] as const;

export interface ContactContext {
  db: Db;
  clock: Clock;
  vault: Vault;
  confirmations: Confirmations;
}

const inUse = z
  .string()
  .nullable()
  .describe("Where messages go. While a new one awaits its confirmation, it is the one before.");

/** The part of a creator's own profile that says how they are reached. */
export const reachShape = z.object({
  email: z.string().nullable(),
  emailVerifiedAt: timestamp.nullable(),
  confirmedEmail: inUse,
  emailEnabled: z.boolean(),
  phone: z.string().nullable(),
  phoneVerifiedAt: timestamp.nullable(),
  confirmedPhone: inUse,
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
  const onChannel = (name: Contact["channel"]) => {
    const own = endpoints.filter(({ channel }) => channel === name);
    return { newest: own.at(-1), confirmed: own.find(({ confirmed }) => confirmed) };
  };
  const addressOf = (endpoint?: Endpoint) => (endpoint && vault.open(endpoint.address)) ?? null;
  const [email, phone] = [onChannel("email"), onChannel("sms")];
  return {
    email: addressOf(email.newest),
    emailVerifiedAt: confirmedAt(email.newest),
    confirmedEmail: addressOf(email.confirmed),
    emailEnabled: channels.includes("email"),
    phone: addressOf(phone.newest),
    phoneVerifiedAt: confirmedAt(phone.newest),
    confirmedPhone: addressOf(phone.confirmed),
    smsEnabled: channels.includes("sms"),
    webhookEnabled: channels.includes("webhook"),
  };
}

/** Confirming is the last change that an address or a number ever gets. */
export function confirmedAt(contact: Endpoint | undefined): Date | null {
  return contact?.confirmed ? contact.updatedAt : null;
}

/**
 * Sets or clears a creator's one address on each channel that is given. A confirmed one stays in
 * use until the new one is confirmed. Confirmations go first, so that a failure to send one changes
 * nothing.
 */
export async function setContacts(
  { db, clock, vault, confirmations }: ContactContext,
  creatorId: string,
  wanted: Record<Contact["channel"], string | null | undefined>,
): Promise<void> {
  const who = asRecipient(creatorId);
  const changes = (["email", "sms"] as const).flatMap((channel) => {
    const address = wanted[channel];
    return address === undefined ? [] : { channel, address };
  });
  if (changes.length === 0) return;
  const withAddress = (endpoints: Endpoint[], address: string | null) =>
    endpoints.find((each) => vault.open(each.address) === address);

  const before = await endpointsOf(db, who);
  for (const { channel, address } of changes) {
    if (address === null || withAddress(before, address)?.confirmed) continue;
    await confirmations.ask({ ...who, channel, address }, CONTACT_RULES);
  }

  await db.transaction().execute(async (tx) => {
    const endpoints = await lockRecipient(tx, who);
    for (const { channel, address } of changes) {
      const own = endpoints.filter((each) => each.channel === channel);
      const same = withAddress(own, address);
      const ended = own.filter((each) => address === null || (each !== same && !each.confirmed));
      for (const endpoint of ended) await deleteEndpoint(tx, endpoint);
      if (address === null || same) continue;
      const endpoint = { ...who, channel, address: vault.seal(address), secret: null };
      await createEndpoint(
        tx,
        { ...endpoint, eventTypes: [...ALERT_TYPES], confirmed: false },
        { most: 2, now: clock() },
      );
    }
  });
}

async function ownsJar(db: Db, creatorId: string): Promise<boolean> {
  const creator = await db
    .selectFrom("creators")
    .select(["jarId", "wallet"])
    .where("id", "=", creatorId)
    .executeTakeFirst();
  return creator !== undefined && (await jarStatus(db, creator)).status === "verified";
}
