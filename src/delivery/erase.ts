import { sql } from "kysely";
import { atomically, type Db } from "../platform/database/database.ts";
import { deleteEndpoint, lockRecipient, type Recipient } from "./endpoints/endpoints.ts";

/** Deletes a recipient's destinations, preferences and events, and all record of delivering them. */
export function eraseRecipient(db: Db, { product, recipient }: Recipient): Promise<void> {
  return atomically(db, async (tx) => {
    for (const endpoint of await lockRecipient(tx, { product, recipient })) {
      await deleteEndpoint(tx, endpoint);
    }
    const theirs = sql`recipient = ${recipient} and product = ${product}`;
    // Waiting for rows that a dispatcher is settling could deadlock. Those few are left to end by
    // themselves, with their events emptied.
    await sql`
      with forgotten as (delete from preferences where ${theirs})
      delete from deliveries where ctid = any(array(
        select deliveries.ctid from deliveries join events on seq = event_seq where ${theirs}
        for update of deliveries skip locked
      ))`.execute(tx);
    await sql`
      delete from events
      where ${theirs} and not exists (select from deliveries where event_seq = seq)`.execute(tx);
    await sql`update events set recipient = '', payload = '{}' where ${theirs}`.execute(tx);
  });
}
