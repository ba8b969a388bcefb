import type { Db } from "../../platform/database/database.ts";
import { endpointsOf, type Recipient } from "../endpoints/endpoints.ts";
import { readPreferences } from "../preferences/preferences.ts";
import { endOfQuiet } from "../preferences/times.ts";
import { gatherDigests, type Digest } from "./digest.ts";

/** The fullest digest that is gathering for this recipient, as it stands now, and when it goes. */
export async function previewDigest(
  db: Db,
  who: Recipient,
): Promise<{ dueAt: Date; digest: Digest } | undefined> {
  const endpointIds = (await endpointsOf(db, who)).map(({ id }) => id);
  const digests = await gatherDigests(db, endpointIds);
  const [fullest] = digests.toSorted((a, b) => b.digest.count - a.digest.count);
  if (!fullest) return undefined;
  const { dueAt, digest } = fullest;
  const quietHours = (await readPreferences(db, who))?.quietHours;
  return { dueAt: (quietHours && endOfQuiet(quietHours, dueAt)) ?? dueAt, digest };
}
