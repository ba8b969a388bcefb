import type { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { SECOND } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { withBooksLocked } from "../books/lock.ts";
import { noteReading, trustedJar } from "./mirror.ts";

const PATIENCE = 2 * SECOND;

/** Asks after a jar that no event accounts for: the oldest contracts announce none, or a gap hid it. */
export async function lookForJar(
  { db, reader }: { db: Db; reader: Pick<TipSplitterReader, "getJar"> },
  jarId: string,
): Promise<void> {
  if ((await trustedJar(db, jarId)).owner !== null) return;
  // Without an answer the mirror stands, and the next look asks again.
  const reading = await reader.getJar(jarId, AbortSignal.timeout(PATIENCE)).catch(() => undefined);
  if (!reading) return;
  await withBooksLocked(db, (tx) => noteReading(tx, jarId, reading));
}
