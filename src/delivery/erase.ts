import { sql } from "kysely";
import { atomically, type Db } from "../platform/database/database.ts";
import { deleteEndpoint, lockInEveryProduct, type Recipient } from "./endpoints/endpoints.ts";

/**
 * Deletes a recipient's destinations, preferences and events, and all record of delivering them,
 * in every product that knows them by this name.
 */
export function eraseRecipient(db: Db, { recipient }: Recipient): Promise<void> {
  return atomically(db, async (tx) => {
    for (const endpoint of await lockInEveryProduct(tx, recipient)) {
      await deleteEndpoint(tx, endpoint);
    }
    await sql`
      with forgotten as (
        delete from preferences where recipient = ${recipient}
      ), erased as (
        delete from events where recipient = ${recipient} returning seq
      )
      delete from deliveries using erased where event_seq = erased.seq`.execute(tx);
  });
}
