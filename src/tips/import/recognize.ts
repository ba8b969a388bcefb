import { sql } from "kysely";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { redivideTips } from "../books/amend.ts";
import { unstored } from "../books/record.ts";
import type { Payment } from "../../payments/payment.ts";
import { hasStandInId, pairUp, storedAround } from "./same-tip.ts";

/**
 * Gives each imported tip that a page holds its real event id, after which the page finds it stored
 * like any tip that was read before. It keeps its book and public id, and learns its true shares.
 */
export async function recognizeImported(tx: Db, page: Payment[]): Promise<void> {
  const imported = (await storedAround(tx, page, sql`public_id is not null`)).filter(hasStandInId);
  if (imported.length === 0) return;

  const pairs = [...pairUp(imported, await unstored(tx, page))];
  const incoming = lookupSet("incoming", pairs, {
    stand_in: ["text", ([old]) => old.eventId],
    event_id: ["text", ([, real]) => real.id],
    tx_hash: ["text", ([, real]) => real.txHash],
    jar_id: ["text", ([, real]) => real.jarId],
    jar_owner: ["text", ([, real]) => real.to],
  });
  // No rollup reads these columns of a tip whose shares are not the chain's.
  await sql`
    update tips set event_id = incoming.event_id, tx_hash = incoming.tx_hash,
      jar_id = incoming.jar_id, jar_owner = incoming.jar_owner
    from ${incoming} where tips.event_id = incoming.stand_in`.execute(tx);
  await redivideTips(
    tx,
    pairs.flatMap(([, { id: eventId, division, asset }]) =>
      // Novatip counted every tip as USDC, and shares in another would not add up to that.
      division && asset === USDC ? { eventId, division } : [],
    ),
  );
}
