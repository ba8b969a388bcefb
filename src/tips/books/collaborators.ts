import type { z } from "zod";
import type { Split } from "../../chain/contracts/tip-splitter.ts";
import { USDC } from "../../payments/assets.ts";
import { jarStatus } from "../../payments/jars/mirror.ts";
import { formatAmount } from "../../platform/amount.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Creator } from "../creators/profiles.ts";
import type { collaboratorsShape } from "./shapes.ts";
import { WHOLE_BPS, type Basis } from "../../payments/shares.ts";

type Report = z.infer<typeof collaboratorsShape>;

const notes: Record<Report["basis"]["mode"], string> = {
  "as-paid": "These are the amounts that the chain paid. Changing the splits does not alter them.",
  estimated:
    "These are estimates from the profile's splits: the tips were imported, or the chain did not " +
    "know the jar.",
  mixed:
    "Some tips are estimated from the profile's splits, or could not be traced and are " +
    "unallocated.",
};

/** Today's recipients in their order, then those whom only earlier tips paid. */
export async function readCollaborators(db: Db, creator: Creator): Promise<Report> {
  // One statement, so that the rows and the total are of the same moment.
  const rows = await db
    .selectFrom("bookTotals")
    .leftJoin("bookCollaborators as paidOut", (join) =>
      join.onRef("paidOut.book", "=", "bookTotals.book").on("paidOut.asset", "=", USDC),
    )
    .selectAll("bookTotals")
    .select(["payee", "paid", "held"])
    .where("bookTotals.book", "=", creator.book)
    .where("bookTotals.asset", "=", USDC)
    .orderBy("paid", "desc")
    .orderBy("payee")
    .execute();
  const splits = await splitsInForce(db, creator);
  const impliedOwnerSplit = splits.length === 0;

  const today = impliedOwnerSplit ? [{ to: creator.wallet, bps: WHOLE_BPS }] : splits;
  const bpsOf = new Map(today.map(({ to, bps }) => [to, bps]));
  const payouts = new Map(rows.flatMap((row) => (row.payee === null ? [] : [[row.payee, row]])));
  const collaborators = [...new Set([...bpsOf.keys(), ...payouts.keys()])].map((to) => {
    const bps = bpsOf.get(to) ?? 0;
    const paid = payouts.get(to)?.paid ?? 0n;
    return {
      to,
      bps,
      sharePercent: formatAmount(BigInt(bps), 2),
      totalEarnedRaw: paid,
      heldRaw: payouts.get(to)?.held ?? 0n,
      address: to,
      totalAmountRaw: paid,
    };
  });

  const [totals] = rows;
  const { tipCount = 0, amount = 0n, fees = 0n } = totals ?? {};
  const sources: Record<Basis, number> = {
    breakdown: totals?.byBreakdown ?? 0,
    splits: totals?.bySplits ?? 0,
    transfers: totals?.byTransfers ?? 0,
    estimate: totals?.byEstimate ?? 0,
    unknown: totals?.byUnknown ?? 0,
  };
  const mode = modeOf(sources, tipCount);
  const splitsUpdatedAt = creator.updatedAt;
  return {
    tipCount,
    totalAmountRaw: amount,
    unallocatedRaw: collaborators.reduce((left, row) => left - row.totalEarnedRaw, amount),
    feesRaw: fees,
    heldRaw: collaborators.reduce((sum, row) => sum + row.heldRaw, 0n),
    collaborators,
    basis: { mode, sources, splitsUpdatedAt, impliedOwnerSplit, note: notes[mode] },
  };
}

/** The chain's, for a jar that is the creator's there; otherwise the profile's. */
async function splitsInForce(db: Db, creator: Creator): Promise<Split[]> {
  const { status, splits } = await jarStatus(db, creator);
  return (status === "verified" ? splits : null) ?? creator.splits;
}

function modeOf(
  { estimate, unknown }: Record<Basis, number>,
  tipCount: number,
): keyof typeof notes {
  if (estimate + unknown === 0) return "as-paid";
  return estimate === tipCount ? "estimated" : "mixed";
}
