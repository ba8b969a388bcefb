// A subscription's id is its endpoint's, unless it came from ILN's service: callers have stored that
// id, and another product's endpoint may have the same number. So it is kept in the public id.
import {
  findEndpoints,
  skipIdsThrough,
  type Endpoint,
} from "../../delivery/endpoints/endpoints.ts";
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
  const candidates = await findEndpoints(db, PRODUCT, {
    ids: [id],
    publicIds: [importedPublicId(id)],
  });
  return candidates.find((endpoint) => subscriptionId(endpoint) === id);
}

/** Keeps these ids from subscriptions that are made here, and returns those that one has already. */
export async function reserveIds(db: Db, ids: number[]): Promise<number[]> {
  await skipIdsThrough(
    db,
    ids.reduce((most, id) => Math.max(most, id), 0),
  );
  const holders = await findEndpoints(db, PRODUCT, { ids });
  return holders.filter(({ publicId }) => !publicId.startsWith(IMPORTED)).map(({ id }) => id);
}
