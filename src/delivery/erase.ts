import { sql } from "kysely";
import { atomically, type Db } from "../platform/database/database.ts";
import { deleteEndpoint, lockRecipient, type Recipient } from "./endpoints/endpoints.ts";

/** Deletes a recipient's destinations, preferences and events, and all record of delivering them. */
export function eraseRecipient(db: Db, { product, recipient }: Recipient): Promise<void> {
  return atomically(db, async (tx) => {
    for (const endpoint of await lockRecipient(tx, { product, recipient })) {
      await deleteEndpoint(tx, endpoint);
    }
    await sql`
      with forgotten as (
        delete from preferences where recipient = ${recipient} and product = ${product}
      ), erased as (
        delete from events where recipient = ${recipient} and product = ${product} returning seq
      )
      delete from deliveries using erased where event_seq = erased.seq`.execute(tx);
  });
}
