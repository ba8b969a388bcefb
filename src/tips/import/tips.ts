import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { adoptTips } from "../books/amend.ts";
import { recordTips, type NewTip } from "../books/record.ts";
import { estimate, type Division } from "../books/shares.ts";
import { loadClaimants } from "../creators/claimants.ts";
import { copyTable, type ImportContext } from "./context.ts";
import { localCreators, recordCopies, type LocalCreator } from "./copies.ts";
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

type OldTip = Omit<Row, keyof OldTipFacts> & OldTipFacts & { creator: LocalCreator | undefined };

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
    const copied = new Set(stored.map(({ publicId }) => publicId));
    const uncopied = tips.filter(({ id }) => !copied.has(id));
    const indexed = pairUp(uncopied, stored.filter(wasIndexedHere));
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
    await catchUp(
      tx,
      tips.filter(({ id }) => copied.has(id)),
    );
  });
}

function asOldTip(row: Row, creator: LocalCreator | undefined): OldTip {
  const jarId = row.jarId ?? SYNTHETIC_HASH.exec(row.txHash)?.[1] ?? UNRECORDED_JAR;
  return { ...row, amount: BigInt(row.amount), jarId, likelyJar: creator?.jarId, creator };
}

function wasIndexedHere({ publicId, eventId }: StoredTip): boolean {
  return publicId === null || publicId.startsWith(eventId);
}

/** Makes a function that answers an unused id in a ledger. */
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
    event: { kind: "tip", id, ledger, closedAt, txHash, jarId, from, amount, message, fee: 0n },
    ledgerAt,
    publicId: tip.id,
    messageHidden: tip.messageHidden,
    creator,
    jarOwner: null,
    // The tips of a creator who was deleted here are nobody's to adopt.
    currentJarId: tip.creatorId === null ? jarId : UNRECORDED_JAR,
    otherToken: undefined,
    division: hasSplits ? estimate(amount, creator) : UNALLOCATED,
  };
}

/** What Novatip can do to a tip between two runs: hide its message, or give it to a new creator. */
async function catchUp(tx: Db, tips: OldTip[]): Promise<void> {
  if (tips.length === 0) return;
  const incoming = lookupSet("incoming", tips, {
    public_id: ["text", ({ id }) => id],
    hidden: ["boolean", ({ messageHidden }) => messageHidden],
    owned: ["boolean", ({ creator }) => creator !== undefined],
  });
  const { rows } = await sql<{ jarId: string }>`
    with incoming as (select * from ${incoming}), hide as (
      update tips set message_hidden = true from incoming
      where tips.public_id = incoming.public_id and hidden and not message_hidden
    )
    select distinct unclaimed_jar as jar_id from incoming join tips using (public_id)
    where owned and unclaimed_jar is not null`.execute(tx);
  const jarIds = rows.map(({ jarId }) => jarId);
  await adoptTips(tx, await loadClaimants(tx, jarIds));
}
