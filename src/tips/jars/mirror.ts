import { sql } from "kysely";
import { ledgerOf } from "../../chain/chain-event.ts";
import type { ChainJar } from "../../chain/contracts/tip-splitter.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet, rowSet, type Columns } from "../../platform/database/row-set.ts";
import { afterGap, lastGap } from "./gaps.ts";
import { unknownJar, withReading, type Jar } from "./jar.ts";

const columns: Columns<Jar> = {
  id: ["text", (jar) => jar.id],
  event_id: ["text", (jar) => jar.eventId],
  owner: ["text", (jar) => jar.owner],
  owner_read_at: ["integer", (jar) => jar.ownerReadAt],
  owner_assumed_from: ["text", (jar) => jar.ownerAssumedFrom],
  past_owners: ["jsonb", (jar) => JSON.stringify(jar.pastOwners)],
  splits: ["jsonb", (jar) => jar.splits && JSON.stringify(jar.splits)],
  splits_since: ["text", (jar) => jar.splitsSince],
  splits_read_at: ["integer", (jar) => jar.splitsReadAt],
  splits_assumed_from: ["text", (jar) => jar.splitsAssumedFrom],
};

export async function loadJars(db: Db, ids: string[]): Promise<Map<string, Jar>> {
  if (ids.length === 0) return new Map();
  const { rows } = await sql<Jar>`
    select * from ${lookupSet("wanted", ids, { id: ["text", (id) => id] })}
    join jars using (id)`.execute(db);
  return new Map(rows.map((jar) => [jar.id, jar]));
}

export async function saveJars(tx: Db, jars: Jar[]): Promise<void> {
  if (jars.length === 0) return;
  const names = sql.raw(Object.keys(columns).join());
  const newValues = Object.keys(columns).map((name) => `excluded.${name}`);
  await sql`
    insert into jars (${names}) select * from ${rowSet("incoming", jars, columns)}
    on conflict (id) do update set (${names}) = (${sql.raw(newValues.join())})
    where jars.event_id <= excluded.event_id`.execute(tx);
}

/** What can still be relied on of a jar at the head of the chain. */
export async function trustedJar(db: Db, id: string): Promise<Jar> {
  return afterGap((await loadJars(db, [id])).get(id) ?? unknownJar(id), await lastGap(db));
}

/** A jar that is older than the node's history has no event to put it in the mirror. */
export async function noteReading(tx: Db, id: string, reading: ChainJar): Promise<void> {
  const jar = await trustedJar(tx, id);
  // A deletion or rename may have been indexed since the chain was read.
  const outdated = ledgerOf(jar.eventId) > reading.ledger;
  if (jar.owner === null && !outdated) await saveJars(tx, [withReading(jar, reading)]);
}
