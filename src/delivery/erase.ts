import { setImmediate as nextTurn } from "node:timers/promises";
import { sql, type RawBuilder } from "kysely";
import { atomically, type Db } from "../platform/database/database.ts";
import { deleteEndpoint, lockRecipient, type Recipient } from "./endpoints/endpoints.ts";

const BATCH = 1000;

/**
 * Deletes the bulk of what `eraseRecipient` would, a batch to a commit, so that a long history holds
 * no lock for long and does not stall the embedded database.
 */
export async function eraseHistory(db: Db, { product, recipient }: Recipient): Promise<void> {
  const theirs = sql`recipient = ${recipient} and product = ${product}`;
  for (let after: number | undefined = 0; after !== undefined;) {
    await nextTurn();
    const { rows }: { rows: { seq: number }[] } = await sql<{ seq: number }>`
      select seq from events where ${theirs} and seq > ${after}
      order by seq limit ${BATCH}`.execute(db);
    await eraseEvents(db, sql`select unnest(${rows.map(({ seq }) => seq)}::bigint[])`);
    after = rows[BATCH - 1]?.seq;
  }
  for (let deleted = BATCH; deleted === BATCH;) {
    await nextTurn();
    const { numAffectedRows } = await sql`
      delete from attempts where ctid = any(array(
        select ctid from attempts
        where endpoint_id = any(array(select id from endpoints where ${theirs})) limit ${BATCH}
      ))`.execute(db);
    deleted = Number(numAffectedRows);
  }
}

/** Deletes a recipient's destinations, preferences and events, and all record of delivering them. */
export function eraseRecipient(db: Db, { product, recipient }: Recipient): Promise<void> {
  return atomically(db, async (tx) => {
    for (const endpoint of await lockRecipient(tx, { product, recipient })) {
      await deleteEndpoint(tx, endpoint);
    }
    const theirs = sql`recipient = ${recipient} and product = ${product}`;
    await sql`delete from preferences where ${theirs}`.execute(tx);
    await eraseEvents(tx, sql`select seq from events where ${theirs}`);
    await sql`update events set recipient = '', payload = '{}' where ${theirs}`.execute(tx);
  });
}

/** Waiting for deliveries that are being settled could deadlock, so those few keep their events. */
async function eraseEvents(db: Db, seqs: RawBuilder<unknown>): Promise<void> {
  await sql`
    delete from deliveries where ctid = any(array(
      select ctid from deliveries where event_seq = any(array(${seqs})) for update skip locked
    ))`.execute(db);
  await sql`
    delete from events where seq = any(array(${seqs}))
      and not exists (select from deliveries where event_seq = seq offset 0)`.execute(db);
}
