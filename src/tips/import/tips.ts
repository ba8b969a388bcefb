import { sql } from "kysely";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { recordTips, type NewTip } from "../books/record.ts";
import { estimate, type Division } from "../../payments/shares.ts";
import type { Claimant } from "../creators/claimants.ts";
import { copyTable, type ImportContext } from "./context.ts";
import { localCreators, recordCopies } from "./copies.ts";
import {
  hasStandInId,
  pairUp,
  standInId,
  storedAround,
  SYNTHETIC_HASH,
  UNRECORDED_JAR,
  type OldTipFacts,
  type StoredTip,
} from "./same-tip.ts";
import { STROOPS } from "./totals.ts";

interface Row {
  id: string;
  txHash: string;
  ledger: number;
  ledgerAt: string;
  from: string;
  amount: string;
  message: string;
  messageHidden: boolean;
  jarId: string | null;
  creatorId: string | null;
}

type OldTip = Omit<Row, keyof OldTipFacts> & OldTipFacts & { creator: Claimant | undefined };

const UNALLOCATED: Division = { basis: "unknown", shares: [] };

/** `withoutSplits` names the creators whose tips cannot even be estimated. */
export async function importTips(
  context: ImportContext,
  withoutSplits: Set<string | null>,
): Promise<void> {
  const { source, report } = context;
  const select = `
    select id, "txHash", ledger, "ledgerAt", "fromAddress" as from, amount, message, "creatorId",
      ${source.optional("Tip", "messageHidden", "false")}, ${source.optional("Tip", "jarId")}
    from "Tip" order by ledger, id collate "C"`;
  await copyTable<Row>(context, { table: "Tip", what: "tips", select }, async (tx, rows) => {
    const valid = rows.filter(({ id, amount, ledger }) => {
      if (STROOPS.test(amount) && ledger >= 0) return true;
      report.note(`tip ${id}`, `was left out: it has the amount "${amount}" in ledger ${ledger}`);
      return false;
    });
    const creatorIds = valid.map(({ creatorId }) => creatorId);
    const creators = await localCreators(tx, creatorIds);
    const tips = valid.map((row) => asOldTip(row, creators.get(row.creatorId)));

    const stored = await storedAround(tx, tips);
    const copied = new Map(stored.map((tip) => [tip.publicId, tip]));
    const uncopied = tips.filter(({ id }) => !copied.has(id));
    const indexed = pairUp(
      uncopied,
      stored.filter(({ imported }) => !imported),
    );
    const nextId = standInIds(stored);
    const fresh = uncopied
      .filter((tip) => !indexed.has(tip))
      .map((tip) => asNewTip(tip, nextId(tip.ledger), !withoutSplits.has(tip.creatorId)));
    await recordTips(tx, fresh);
    await recordCopies(
      tx,
      "tip",
      [...indexed].map(([{ id }, { eventId }]) => ({ id, version: "", localId: eventId })),
    );
    const hidden = tips.filter(({ messageHidden }) => messageHidden);
    await hideMessages(
      tx,
      hidden.flatMap((tip) => (copied.get(tip.id) ?? indexed.get(tip))?.eventId ?? []),
    );
  });
}

function asOldTip(row: Row, creator: Claimant | undefined): OldTip {
  const jarId = row.jarId ?? SYNTHETIC_HASH.exec(row.txHash)?.[1] ?? UNRECORDED_JAR;
  return { ...row, amount: BigInt(row.amount), jarId, likelyJar: creator?.jarId, creator };
}

/** Makes a function that returns an unused id in a ledger. */
function standInIds(stored: StoredTip[]): (ledger: number) => string {
  const lastUsed = new Map(
    stored.filter(hasStandInId).map(({ ledger, eventId }) => [ledger, Number(eventId.slice(-10))]),
  );
  return (ledger) => {
    const index = (lastUsed.get(ledger) ?? -1) + 1;
    lastUsed.set(ledger, index);
    return standInId(ledger, index);
  };
}

/** Novatip never recorded what the chain paid out, so shares are estimates from the profile. */
function asNewTip(tip: OldTip, id: string, hasSplits: boolean): NewTip {
  const { ledger, ledgerAt, txHash, jarId, from, amount, message, creator } = tip;
  const closedAt = new Date(ledgerAt);
  return {
    event: {
      ...{ kind: "payment", id, ledger, closedAt, txHash, jarId, from, amount, message },
      ...{ to: null, asset: USDC, fee: 0n },
      // The tips of a creator who was deleted here are nobody's to adopt.
      currentJarId: tip.creatorId === null ? jarId : UNRECORDED_JAR,
    },
    publicId: tip.id,
    messageHidden: tip.messageHidden,
    creator,
    division: hasSplits ? estimate(amount, creator) : UNALLOCATED,
  };
}

/** Both for tips of an earlier run and for those that were indexed here first. */
async function hideMessages(tx: Db, eventIds: string[]): Promise<void> {
  if (eventIds.length === 0) return;
  await sql`
    update tips set message_hidden = true
    from ${lookupSet("wanted", eventIds, { event_id: ["text", (id) => id] })}
    where tips.event_id = wanted.event_id and not message_hidden`.execute(tx);
}
