// A subscription's id is its endpoint's, unless it came from ILN's service: callers have stored that
// id, and another product's endpoint may have the same number. So it is kept in the public id.
import { sql } from "kysely";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import type { Db } from "../../platform/database/database.ts";
import { PRODUCT } from "../product.ts";

const IMPORTED = "iln-";

export function importedPublicId(id: number): string {
  return `${IMPORTED}${id}`;
}

export function subscriptionId({ id, publicId }: Endpoint): number {
  return publicId.startsWith(IMPORTED) ? Number(publicId.slice(IMPORTED.length)) : id;
}

export async function findSubscription(db: Db, id: number): Promise<Endpoint | undefined> {
  const candidates = await db
    .selectFrom("endpoints")
    .selectAll()
    .where(sql<boolean>`(id = ${id}::bigint or public_id = ${importedPublicId(id)})`)
    .where("product", "=", PRODUCT)
    .execute();
  return candidates.find((endpoint) => subscriptionId(endpoint) === id);
}

/** Keeps these ids from subscriptions that are made here, and returns those that one has already. */
export async function reserveIds(db: Db, ids: number[]): Promise<number[]> {
  const sequence = sql`pg_get_serial_sequence('endpoints', 'id')`;
  const highest = ids.reduce((most, id) => Math.max(most, id), 0);
  await sql`select setval(${sequence}, greatest(nextval(${sequence}), ${highest}::bigint))`.execute(
    db,
  );
  const { rows } = await sql<{ id: number }>`
    select id from endpoints
    where id = any(${ids}::integer[]) and product = ${PRODUCT}
      and not starts_with(public_id, ${IMPORTED})
    order by id`.execute(db);
  return rows.map(({ id }) => id);
}
