import { randomUUID } from "node:crypto";
import { sql, type Selectable, type SelectQueryBuilder } from "kysely";
import { atomically, notify, type Db, type Tables } from "../../platform/database/database.ts";
import type { Sealed } from "../../platform/secrets/vault.ts";
import { DELIVERIES_READY } from "../events.ts";
import type { ChannelName, EndpointTable, WebhookFormat } from "../schema.ts";

/** A destination: where one recipient gets one product's events on one channel. */
export type Endpoint = Selectable<EndpointTable>;

export interface Owner {
  product: string;
  recipient: string;
  channel: ChannelName;
}

export interface NewEndpoint extends Owner {
  address: Sealed;
  secret: Sealed | null;
  eventTypes: string[];
  format?: WebhookFormat | null;
  fallback?: boolean;
  /** False until the person at this address has shown that they want our messages. */
  confirmed?: boolean;
}

/** Undefined when the owner already has `most` endpoints. */
export function createEndpoint(
  db: Db,
  endpoint: NewEndpoint,
  { most, now }: { most: number; now: Date },
): Promise<Endpoint | undefined> {
  return atomically(db, async (tx) => {
    // There is no row to lock yet, and two requests must not both take the last place.
    await sql`select pg_advisory_xact_lock(1, hashtext(${endpoint.recipient}))`.execute(tx);
    const { count } = await ownedBy(tx, endpoint)
      .select((row) => row.fn.countAll<number>().as("count"))
      .executeTakeFirstOrThrow();
    if (count >= most) return undefined;
    return tx
      .insertInto("endpoints")
      .values({ ...endpoint, publicId: randomUUID(), createdAt: now, updatedAt: now })
      .returningAll()
      .executeTakeFirstOrThrow();
  });
}

/** Newest first. */
export function listEndpoints(
  db: Db,
  owner: Owner,
  { limit, offset }: { limit: number; offset: number },
): Promise<Endpoint[]> {
  return ownedBy(db, owner).selectAll().orderBy("id", "desc").limit(limit).offset(offset).execute();
}

export function findEndpoint(
  db: Db,
  owner: Owner,
  publicId: string,
): Promise<Endpoint | undefined> {
  return ownedBy(db, owner).selectAll().where("publicId", "=", publicId).executeTakeFirst();
}

export function replaceSecret(
  db: Db,
  id: number,
  secret: Sealed,
  now: Date,
): Promise<Endpoint | undefined> {
  return update(db, id, { secret, updatedAt: now });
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
export function deleteEndpoint(db: Db, { id, channel }: Endpoint): Promise<void> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom("endpoints").where("id", "=", id).execute();
    await sql`
      delete from deliveries where ctid = any(array(
        select ctid from deliveries
        where endpoint_id = ${id}
          and (state in ('waiting', 'failed') or (state = 'ready' and channel = ${channel}))
        for update skip locked
      ))`.execute(tx);
    await tx.deleteFrom("attempts").where("endpointId", "=", id).execute();
  });
}

function ownedBy(db: Db, owner: Owner): SelectQueryBuilder<Tables, "endpoints", object> {
  return db
    .selectFrom("endpoints")
    .where("recipient", "=", owner.recipient)
    .where("product", "=", owner.product)
    .where("channel", "=", owner.channel);
}

function update(
  db: Db,
  id: number,
  changes: Partial<Omit<Endpoint, "id">>,
): Promise<Endpoint | undefined> {
  return db
    .updateTable("endpoints")
    .set(changes)
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
}
