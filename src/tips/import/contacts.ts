import { sql } from "kysely";
import { emailAddress } from "../../delivery/channels/email/fields.ts";
import {
  changePreferences,
  EVERYTHING,
  withChannel,
} from "../../delivery/preferences/preferences.ts";
import { rowSet } from "../../platform/database/row-set.ts";
import { ALERT_TYPES, asRecipient } from "../alerts/contacts.ts";
import type { ImportContext } from "./context.ts";
import type { Versioned } from "./copies.ts";

export interface OldContact {
  email: string | null;
  emailVerifiedAt: string | null;
  emailEnabled: boolean;
  webhookEnabled: boolean;
}

type Contact = OldContact & Versioned & { localId: string; wasCopied: boolean };

/** A creator's address becomes an endpoint, and their switches become preferences. */
export async function storeContacts(context: ImportContext, creators: Contact[]): Promise<void> {
  await storeAddresses(context, creators);
  for (const { localId, wasCopied, emailEnabled, webhookEnabled } of creators) {
    // Nearly everyone has both on, which takes no row.
    if (emailEnabled && webhookEnabled && !wasCopied) continue;
    await changePreferences(
      context.db,
      asRecipient(localId),
      (stored = EVERYTHING) =>
        withChannel(withChannel(stored, "email", emailEnabled), "webhook", webhookEnabled),
      context.clock(),
    );
  }
}

async function storeAddresses(
  { db, vault, report }: ImportContext,
  creators: Contact[],
): Promise<void> {
  const addressed = creators.flatMap((creator) => {
    if (creator.email === null) return [];
    const address = emailAddress.safeParse(creator.email).data;
    const note = (text: string): void => report.note(`creator ${creator.id}`, text);
    if (!address) {
      note("an email address that is not valid was left out");
      return [];
    }
    if (creator.emailVerifiedAt === null) {
      note("gets no mail until it confirms its email address, which Novatip never verified");
    }
    return { ...creator, address };
  });
  const replaced = [...addressed, ...creators.filter(({ wasCopied }) => wasCopied)];
  await sql`
    delete from endpoints
    where recipient = any(${replaced.map(({ localId }) => localId)}::text[])
      and product = 'tips' and channel = 'email'`.execute(db);

  const incoming = rowSet("incoming", addressed, {
    recipient: ["text", ({ localId }) => localId],
    address: ["text", ({ address }) => vault.seal(address)],
    confirmed: ["boolean", ({ emailVerifiedAt }) => emailVerifiedAt !== null],
    changed_at: ["timestamptz", ({ emailVerifiedAt, version }) => emailVerifiedAt ?? version],
  });
  await sql`
    insert into endpoints (
      public_id, product, channel, event_types, recipient, address, confirmed, created_at, updated_at
    )
    select gen_random_uuid(), 'tips', 'email', ${ALERT_TYPES}::text[],
      recipient, address, confirmed, changed_at, changed_at
    from ${incoming}`.execute(db);
}
