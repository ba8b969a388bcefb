import { z } from "zod";
import type { LedgerHead } from "../../chain/ledger-head.ts";
import { SECOND } from "../../platform/clock.ts";
import type { ChainContext } from "../context.ts";
import { timeOf } from "./schedule.ts";

/** Just under the network's longest life for an entry, 3,110,400 ledgers or about 180 days. */
export const ALLOWANCE_LEDGERS = 3_100_000;

export const allowanceNeedShape = z
  .object({
    amountRaw: z.string().describe("Approve this, plus what the payer's other schedules need."),
    ledgers: z.int().describe("Let the approval expire this many ledgers after the latest."),
  })
  .describe("What one approval should cover.");

interface Commitment {
  amount: bigint;
  periodLedgers: number;
  periodSeconds: number;
  maxCharges: number | null;
  chargesPaid: number | null;
  endsAt: Date | null;
}

export function chargesPerAllowance(periodLedgers: number): number {
  return Math.ceil(ALLOWANCE_LEDGERS / periodLedgers);
}

/** Covers every collection that can fall within the life of an allowance. */
export function allowanceNeed(terms: Commitment, now: Date): z.infer<typeof allowanceNeedShape> {
  const { amount, periodLedgers, periodSeconds, maxCharges, chargesPaid, endsAt } = terms;
  const secondsLeft = endsAt ? (endsAt.getTime() - now.getTime()) / SECOND : Infinity;
  const collections = Math.min(
    chargesPerAllowance(periodLedgers),
    Math.ceil(Math.max(0, secondsLeft) / periodSeconds),
    // The first payment is a tip, which needs no allowance.
    (maxCharges ?? Infinity) - Math.max(1, chargesPaid ?? 0),
  );
  return { amountRaw: String(amount * BigInt(collections)), ledgers: ALLOWANCE_LEDGERS };
}

/** The one allowance that all of a payer's schedules share, as it is today. */
export async function readAllowance(
  { tokenReader, contractId }: ChainContext,
  payer: string,
  head: LedgerHead,
  signal?: AbortSignal,
): Promise<{ amount: bigint; expiresAt: Date | null }> {
  const { amount, liveUntilLedger } = await tokenReader.allowance(payer, contractId, signal);
  return { amount, expiresAt: liveUntilLedger ? timeOf(liveUntilLedger, head) : null };
}
