import { sql } from "kysely";
import { z } from "zod";
import { eventId, ledgerOf } from "../../chain/chain-event.ts";
import type { ChainJar, TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import type { Gap } from "../../chain/event-pager.ts";
import { gapsOf } from "../../chain/status.ts";
import { SECOND } from "../../platform/clock.ts";
import { atomically, type Db } from "../../platform/database/database.ts";
import { lookupSet, type Columns } from "../../platform/database/row-set.ts";
import { TIP_SPLITTER } from "../tip-splitter.ts";
import { upsert } from "../upsert.ts";
import { unknownJar, withBoundedPast, withReading, type Jar } from "./jar.ts";

declare module "../../platform/database/database.ts" {
  interface Tables {
    jars: Jar;
  }
}

const LOOK_TIMEOUT = 2 * SECOND;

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
  await lockJars(tx);
  const isNoOlder = sql`jars.event_id <= excluded.event_id`;
  await upsert(tx, "jars", jars.map(withBoundedPast), columns, isNoOlder);
}

/** Without it, `noteReading` could overwrite what a page stores between its read and its write. */
async function lockJars(tx: Db): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext('ledgerbell jars'))`.execute(tx);
}

/** What can still be relied on of a jar at the head of the chain. */
async function trustedJar(db: Db, id: string): Promise<Jar> {
  return afterGap((await loadJars(db, [id])).get(id) ?? unknownJar(id), await lastGap(db));
}

/** A jar that is older than the node's history has no event to put it in the mirror. */
export function noteReading(db: Db, id: string, reading: ChainJar): Promise<void> {
  return atomically(db, async (tx) => {
    await lockJars(tx);
    const jar = await trustedJar(tx, id);
    // A deletion or rename may have been indexed since the chain was read.
    const outdated = ledgerOf(jar.eventId) > reading.ledger;
    if (jar.owner === null && !outdated) await saveJars(tx, [withReading(jar, reading)]);
  });
}

/** Asks after a jar that no event accounts for: the oldest contracts announce none, or a gap hid it. */
export async function lookForJar(
  { db, reader }: { db: Db; reader: Pick<TipSplitterReader, "getJar"> },
  jarId: string,
): Promise<void> {
  if ((await trustedJar(db, jarId)).owner !== null) return;
  // Without an answer the mirror stands, and the next look asks again.
  const reading = await reader
    .getJar(jarId, AbortSignal.timeout(LOOK_TIMEOUT))
    .catch(() => undefined);
  if (reading) await noteReading(db, jarId, reading);
}

/** The newest run of unread ledgers, among those that end before `ledger` if it is given. */
export async function lastGap(db: Db, ledger = Infinity): Promise<Gap | undefined> {
  const gaps = (await gapsOf(db, TIP_SPLITTER)).filter(({ toLedger }) => toLedger < ledger);
  return gaps.sort((one, other) => other.toLedger - one.toLedger)[0];
}

/** Forgets what events in the gap may have changed, so that the chain is asked again. */
export function afterGap(jar: Jar, gap: Gap | undefined): Jar {
  const knownAt = Math.max(ledgerOf(jar.eventId), jar.ownerReadAt ?? 0);
  if (!gap || jar.owner === null || knownAt > gap.toLedger) return jar;
  const until = eventId(Math.max(gap.fromLedger, knownAt + 1), 0, 0, 0);
  return {
    ...unknownJar(jar.id),
    eventId: jar.eventId,
    pastOwners: [...jar.pastOwners, { until, owner: jar.owner, endedByGap: true }],
    splitsSince: eventId(gap.toLedger + 1, 0, 0, 0),
  };
}

export const splitsShape = z.array(z.object({ to: z.string(), bps: z.int() }));

export const jarStatusShape = z.object({
  status: z
    .enum(["unregistered", "verified", "owned_by_another"])
    .describe("Offer to tip only when `verified`: otherwise the tip fails, or pays someone else."),
  splits: splitsShape.nullable().describe("How the chain divides a tip; null if not known."),
});

export type JarStatus = z.infer<typeof jarStatusShape>;

/** Whether a jar is this wallet's, as far as the chain has been followed. */
export async function jarStatus(
  db: Db,
  { jarId, wallet }: { jarId: string; wallet: string },
): Promise<JarStatus> {
  const jar = await db
    .selectFrom("jars")
    .select(["owner", "splits"])
    .where("id", "=", jarId)
    .executeTakeFirst();
  if (!jar?.owner) return { status: "unregistered", splits: null };
  return { status: jar.owner === wallet ? "verified" : "owned_by_another", splits: jar.splits };
}
