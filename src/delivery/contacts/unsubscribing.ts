import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { lockRecipient, type Recipient } from "../endpoints/endpoints.ts";
import { changePreferences, EVERYTHING, withChannel } from "../preferences/preferences.ts";
import type { Signer } from "./signer.ts";

export const UNSUBSCRIBE_PATH = "/api/v1/unsubscribe";

export interface UnsubscribeParts {
  db: Db;
  clock: Clock;
  vault: Vault;
  signer: Signer;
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
  { db, clock, vault, signer }: UnsubscribeParts,
  who: Unsubscriber,
): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const now = clock();
    const endpoints = await lockRecipient(tx, who);
    // An old link must not bring back a row for someone whose data was erased.
    if (endpoints.length === 0) return;

    if (who.inbox !== undefined) {
      const inboxes = endpoints.filter(({ channel }) => channel === "email");
      const leaving = inboxes
        .filter(({ address }) => inboxOf(signer, vault.open(address) ?? "") === who.inbox)
        .map(({ id }) => id);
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

function inboxOf(signer: Signer, address: string): string {
  return signer.digest("inbox", address).toString("base64url", 0, 12);
}
