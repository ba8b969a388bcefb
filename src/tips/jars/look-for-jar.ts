import type { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { SECOND } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { lockBooks } from "../books/lock.ts";
import { noteReading } from "./mirror.ts";
import { jarStanding } from "./standing.ts";

const PATIENCE = 2 * SECOND;

/** The oldest contracts announce no registration, so an unregistered jar has to be asked after. */
export async function lookForJar(
  { db, reader }: { db: Db; reader: Pick<TipSplitterReader, "getJar"> },
  creator: { jarId: string; wallet: string },
): Promise<void> {
  if ((await jarStanding(db, creator)).status !== "unregistered") return;
  // Without an answer the mirror stands, and the next look asks again.
  const reading = await reader
    .getJar(creator.jarId, AbortSignal.timeout(PATIENCE))
    .catch(() => undefined);
  if (!reading) return;
  await db.transaction().execute(async (tx) => {
    await lockBooks(tx);
    await noteReading(tx, creator.jarId, reading);
  });
}
