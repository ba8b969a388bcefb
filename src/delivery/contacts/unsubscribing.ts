import { sql } from "kysely";
import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { lockRecipient, type Endpoint, type Recipient } from "../endpoints/endpoints.ts";
import { changePreferences, EVERYTHING, withChannel } from "../preferences/preferences.ts";
import type { DeliveryPolicies } from "../policy.ts";
import type { Signer } from "./signer.ts";

export const UNSUBSCRIBE_PATH = "/api/v1/unsubscribe";

export interface UnsubscribeParts {
  db: Db;
  clock: Clock;
  vault: Vault;
  signer: Signer;
  policies: DeliveryPolicies;
}

/** Whose mail a link stops: one inbox's, named by a digest of its address, or else all of it. */
interface Unsubscriber extends Recipient {
  inbox?: string;
}

const PURPOSE = "unsubscribe";

const claims = z.object({
  purpose: z.literal(PURPOSE),
  product: z.string(),
  sub: z.string(),
  inbox: z.string().optional(),
});

/** It never expires, and can be used again. With an `address`, it is that inbox's alone. */
export function unsubscribeUrl(
  signer: Signer,
  baseUrl: string,
  { product, recipient }: Recipient,
  address?: string,
): string {
  const inbox = address && inboxOf(signer, address);
  const token = signer.token({ purpose: PURPOSE, product, sub: recipient, inbox });
  return `${baseUrl}${UNSUBSCRIBE_PATH}?token=${token}`;
}

export function whoseLink(signer: Signer, token: string): Unsubscriber | undefined {
  const opened = signer.open(token, claims);
  return opened && { product: opened.product, recipient: opened.sub, inbox: opened.inbox };
}

/**
 * An inbox that the link names stays out until its owner confirms it again, whatever becomes of the
 * recipient's preferences. Email as a whole goes off unless another inbox still wants it.
 */
export function stopEmail(
  { db, clock, vault, signer, policies }: UnsubscribeParts,
  who: Unsubscriber,
): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const now = clock();
    const endpoints = await lockRecipient(tx, who);
    // An old link must not bring back a row for someone whose data was erased.
    if (endpoints.length === 0) return;

    if (policies[who.product]?.severalInboxes) {
      const inboxes = endpoints.filter(({ channel }) => channel === "email");
      // The links of release 0.1.0 name no inbox, so any that is in use may be the one that asks.
      const isAsking = ({ address, confirmed }: Endpoint): boolean =>
        who.inbox === undefined
          ? confirmed
          : inboxOf(signer, vault.open(address) ?? "") === who.inbox;
      const leaving = inboxes.filter(isAsking).map(({ id }) => id);
      if (leaving.length === 0) return;
      await tx
        .updateTable("endpoints")
        .set({ confirmed: false, unsubscribedAt: now, updatedAt: now })
        .where("id", "in", leaving)
        .execute();
      if (inboxes.some(({ id, confirmed }) => confirmed && !leaving.includes(id))) return;
    }
    const switchOff = (stored = EVERYTHING) => withChannel(stored, "email", false);
    await changePreferences(tx, who, switchOff, now);
  });
}

/** Call it before deleting an endpoint, or adding the same inbox again would undo its unsubscribe. */
export async function keepUnsubscribe(
  { db, vault, signer }: Pick<UnsubscribeParts, "db" | "vault" | "signer">,
  { product, recipient, address, unsubscribedAt }: Endpoint,
): Promise<void> {
  if (unsubscribedAt === null) return;
  const inbox = inboxOf(signer, vault.open(address) ?? "");
  await sql`
    update preferences
    set unsubscribed_inboxes = array_remove(unsubscribed_inboxes, ${inbox}) || ${inbox}::text
    where recipient = ${recipient} and product = ${product}`.execute(db);
}

/** Whether `keepUnsubscribe` has kept one for this address. */
export async function hasKeptUnsubscribe(
  { db, signer }: Pick<UnsubscribeParts, "db" | "signer">,
  { product, recipient }: Recipient,
  address: string,
): Promise<boolean> {
  const { rows } = await sql`
    select from preferences where recipient = ${recipient} and product = ${product}
      and ${inboxOf(signer, address)} = any(unsubscribed_inboxes)`.execute(db);
  return rows.length > 0;
}

/** Hands a kept unsubscribe to the inbox's new endpoint, where a confirmation can end it. */
export async function restoreUnsubscribe(
  { db, clock, vault, signer }: Omit<UnsubscribeParts, "policies">,
  { id, product, recipient, address }: Endpoint,
): Promise<Endpoint> {
  const inbox = inboxOf(signer, vault.open(address) ?? "");
  await sql`
    update preferences set unsubscribed_inboxes = array_remove(unsubscribed_inboxes, ${inbox})
    where recipient = ${recipient} and product = ${product}`.execute(db);
  return db
    .updateTable("endpoints")
    .set({ confirmed: false, unsubscribedAt: clock() })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

function inboxOf(signer: Signer, address: string): string {
  return signer.digest("inbox", address).toString("base64url", 0, 12);
}
