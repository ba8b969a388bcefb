import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  sql,
  type RawBuilder,
  type Selectable,
  type SelectQueryBuilder,
  type UpdateObject,
} from "kysely";
import { atomically, notify, type Db, type Tables } from "../../platform/database/database.ts";
import type { Sealed } from "../../platform/secrets/vault.ts";
import { DELIVERIES_READY } from "../events.ts";
import type { ChannelName, EndpointTable } from "../schema.ts";

const BATCH = 1000;

/** A destination: where one recipient gets one product's events on one channel. */
export type Endpoint = Selectable<EndpointTable>;

/** Someone who gets a product's events, named in that product's own terms. */
export interface Recipient {
  product: string;
  recipient: string;
}

export interface Owner extends Recipient {
  channel: ChannelName;
}

/** What its owner chooses. An undefined column stays as it is, or takes its default. */
export type EndpointChanges = Partial<
  Pick<
    Endpoint,
    | "product"
    | "recipient"
    | "wallet"
    | "noticesVia"
    | "address"
    | "eventTypes"
    | "format"
    | "headers"
    | "ordered"
    | "batchSize"
    | "fallback"
  >
>;

export type NewEndpoint = EndpointChanges &
  Pick<Endpoint, keyof Owner | "address" | "secret" | "eventTypes"> &
  Partial<Pick<Endpoint, "secretRequest" | "confirmed">>;

/** Undefined when the owner already has `most` endpoints. */
export function createEndpoint(
  db: Db,
  endpoint: NewEndpoint,
  { most, now }: { most: number; now: Date },
): Promise<Endpoint | undefined> {
  return atomically(db, async (tx) => {
    const existing = await lockRecipient(tx, endpoint);
    if (existing.filter(({ channel }) => channel === endpoint.channel).length >= most) return;
    return tx
      .insertInto("endpoints")
      .values({ ...endpoint, publicId: randomUUID(), createdAt: now, updatedAt: now })
      .returningAll()
      .executeTakeFirstOrThrow();
  });
}

/** Keeps others from changing this recipient's endpoints until the commit, and returns them. */
export async function lockRecipient(tx: Db, who: Recipient): Promise<Endpoint[]> {
  await keepOutNewEndpoints(tx, [who]);
  return ofRecipients(tx, [who]).orderBy("id").forUpdate().execute();
}

/** The same for the webhooks of several. */
export async function lockWebhooks(tx: Db, recipients: Recipient[]): Promise<Endpoint[]> {
  await keepOutNewEndpoints(tx, recipients);
  const webhooks = ofRecipients(tx, recipients).where("channel", "=", "webhook");
  return webhooks.orderBy("id").forUpdate().execute();
}

/** Row locks could not. The order is fixed, so that two callers cannot deadlock. */
async function keepOutNewEndpoints(tx: Db, recipients: Recipient[]): Promise<void> {
  for (const name of new Set(recipients.map(({ recipient }) => recipient).sort())) {
    await sql`select pg_advisory_xact_lock(1, hashtext(${name}))`.execute(tx);
  }
}

/** On every channel, oldest first. */
export function endpointsOf(db: Db, who: Recipient): Promise<Endpoint[]> {
  return ofRecipients(db, [who]).orderBy("id").execute();
}

/** Newest first. */
export function webhooksOf(
  db: Db,
  recipients: Recipient[],
  {
    publicId,
    before,
    limit,
    offset = 0,
  }: { publicId?: string; before?: number; limit?: number; offset?: number } = {},
): Promise<Endpoint[]> {
  let query = ofRecipients(db, recipients).where("channel", "=", "webhook");
  if (publicId !== undefined) query = query.where("publicId", "=", publicId);
  if (before !== undefined) query = query.where("id", "<", sql<number>`${before}::bigint`);
  return query
    .orderBy("id", "desc")
    .limit(limit ?? null)
    .offset(offset)
    .execute();
}

/** Those of a product that have any of these ids, whoever owns them. Oldest first. */
export function findEndpoints(
  db: Db,
  product: string,
  { ids, publicIds = [] }: { ids: number[]; publicIds?: string[] },
): Promise<Endpoint[]> {
  return db
    .selectFrom("endpoints")
    .selectAll()
    .where(sql<boolean>`(id = any(${ids}::bigint[]) or public_id = any(${publicIds}::text[]))`)
    .where("product", "=", product)
    .orderBy("id")
    .execute();
}

/** Every endpoint that is made from now on gets a higher id. */
export async function skipIdsThrough(db: Db, id: number): Promise<void> {
  const sequence = sql`pg_get_serial_sequence('endpoints', 'id')`;
  await sql`select setval(${sequence}, greatest(nextval(${sequence}), ${id}::bigint))`.execute(db);
}

/** The secret that it replaces goes on signing until `overlapUntil`; any before that one stops. */
export function replaceSecret(
  db: Db,
  id: number,
  secret: Sealed,
  now: Date,
  { overlapUntil = null, secretRequest = null }: SecretChange = {},
): Promise<Endpoint | undefined> {
  const previousSecret = overlapUntil && sql<Sealed>`secret`;
  return update(db, id, {
    secret,
    secretRequest,
    previousSecret,
    previousSecretUntil: overlapUntil,
    updatedAt: now,
  });
}

interface SecretChange {
  overlapUntil?: Date | null;
  secretRequest?: string | null;
}

/** What is queued already goes to the new address, whatever its type. */
export function changeEndpoint(
  db: Db,
  id: number,
  changes: EndpointChanges,
  now: Date,
): Promise<Endpoint | undefined> {
  // How the old address answered says nothing of the new one.
  const health = changes.address && { failingSince: null, notBefore: null };
  return update(db, id, { ...changes, ...health, updatedAt: now });
}

/** Returns how many of them were not confirmed before. */
export async function confirmEndpoints(db: Db, ids: number[], now: Date): Promise<number> {
  const { numAffectedRows } = await sql`
    update endpoints set confirmed = true, updated_at = ${now}
    where id = any(${ids}::integer[]) and not confirmed`.execute(db);
  return Number(numAffectedRows);
}

/** Silences the owner's other endpoints on this channel, until each confirms again. */
export async function unsubscribeAllBut(
  db: Db,
  { product, recipient, channel }: Owner,
  ids: number[],
  now: Date,
): Promise<void> {
  await sql`
    update endpoints set confirmed = false, unsubscribed_at = ${now}, updated_at = ${now}
    where recipient = ${recipient} and product = ${product} and channel = ${channel}
      and confirmed and id <> all(${ids}::integer[])`.execute(db);
}

/** Its deliveries go on being queued; the dispatcher sets each aside as it comes up. */
export function pauseEndpoint(db: Db, id: number, now: Date): Promise<Endpoint | undefined> {
  return update(db, id, { pausedBy: "owner", updatedAt: now });
}

export function resumeEndpoint(db: Db, id: number, now: Date): Promise<Endpoint | undefined> {
  return atomically(db, async (tx) => {
    const endpoint = await update(tx, id, { pausedBy: null, failingSince: null, updatedAt: now });
    await sql`
      update deliveries set state = 'ready', backlog = true, due_at = ${now}, version = version + 1
      where endpoint_id = ${id} and state = 'waiting' and reason = 'paused'`.execute(tx);
    await notify(tx, DELIVERIES_READY);
    return endpoint;
  });
}

/** Takes its queue and history along. The dispatcher closes any delivery that slips past this. */
export async function deleteEndpoint(db: Db, { id, channel }: Endpoint): Promise<void> {
  await db.deleteFrom("endpoints").where("id", "=", id).execute();
  const undelivered = sql`state in ('waiting', 'held', 'failed') or (state = 'ready' and channel = ${channel})`;
  await deleteInBatches(db, "deliveries", sql`endpoint_id = ${id} and (${undelivered})`);
  await deleteInBatches(db, "attempts", sql`endpoint_id = ${id}`);
}

/** One statement for a long history would run into its timeout, and stall the embedded database. */
async function deleteInBatches(
  db: Db,
  table: keyof Tables,
  condition: RawBuilder<unknown>,
): Promise<void> {
  for (;;) {
    const { numAffectedRows } = await sql`
      delete from ${sql.table(table)} where ctid = any(array(
        select ctid from ${sql.table(table)} where ${condition} limit ${BATCH} for update skip locked
      ))`.execute(db);
    if (Number(numAffectedRows) < BATCH) return;
    await nextTurn();
  }
}

function ofRecipients(
  db: Db,
  recipients: Recipient[],
): SelectQueryBuilder<Tables, "endpoints", Endpoint> {
  return db
    .selectFrom("endpoints")
    .selectAll()
    .where((row) =>
      row.or(recipients.map(({ product, recipient }) => row.and({ product, recipient }))),
    );
}

function update(
  db: Db,
  id: number,
  changes: UpdateObject<Tables, "endpoints">,
): Promise<Endpoint | undefined> {
  return db
    .updateTable("endpoints")
    .set(changes)
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
}
