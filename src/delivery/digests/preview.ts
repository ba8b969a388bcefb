import type { Db } from "../../platform/database/database.ts";
import { endpointsOf, type Recipient } from "../endpoints/endpoints.ts";
import { gatherDigests, type Digest } from "./digest.ts";

/** The fullest digest that is gathering for this recipient, as it stands now. */
export async function previewDigest(
  db: Db,
  who: Recipient,
): Promise<{ dueAt: Date; digest: Digest } | undefined> {
  const endpointIds = (await endpointsOf(db, who)).map(({ id }) => id);
  const digests = await gatherDigests(db, endpointIds);
  return digests.toSorted((a, b) => b.digest.count - a.digest.count)[0];
}
