import { sql } from "kysely";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { redivideTips } from "../books/amend.ts";
import { storedAmong, type NewTip } from "../books/record.ts";
import type { Division } from "../../payments/shares.ts";
import { hasStandInId, pairUp, storedAround } from "./same-tip.ts";

type ReadTip = Pick<NewTip, "event" | "jarOwner" | "asset"> & { division?: Division };

/**
 * Gives each imported tip that a page holds its real event id, after which the page finds it stored
 * like any tip that was read before. It keeps its book and public id, and learns its true shares.
 */
export async function recognizeImported(tx: Db, page: ReadTip[]): Promise<void> {
  const events = page.map(({ event }) => event);
  const imported = (await storedAround(tx, events, sql`public_id is not null`)).filter(
    hasStandInId,
  );
  if (imported.length === 0) return;

  const stored = await storedAmong(tx, page);
  const unstored = page.filter(({ event }) => !stored.has(event.id));
  const reals = unstored.map((tip) => ({ ...tip.event, tip }));
  const pairs = [...pairUp(imported, reals)];
  const incoming = lookupSet("incoming", pairs, {
    stand_in: ["text", ([old]) => old.eventId],
    event_id: ["text", ([, real]) => real.id],
    tx_hash: ["text", ([, real]) => real.txHash],
    jar_id: ["text", ([, real]) => real.jarId],
    jar_owner: ["text", ([, real]) => real.tip.jarOwner],
  });
  // No rollup reads these columns of a tip whose shares are not the chain's.
  await sql`
    update tips set event_id = incoming.event_id, tx_hash = incoming.tx_hash,
      jar_id = incoming.jar_id, jar_owner = incoming.jar_owner
    from ${incoming} where tips.event_id = incoming.stand_in`.execute(tx);
  await redivideTips(
    tx,
    pairs.flatMap(([, { id: eventId, tip }]) =>
      // Novatip counted every tip as USDC, and shares in another would not add up to that.
      tip.division && tip.asset === USDC ? { eventId, division: tip.division } : [],
    ),
  );
}
