// The day's fee budget, divided among merchants. Each is sure of an equal share, and may go beyond
// it as far as the others cannot need theirs.
import { sql } from "kysely";
import { DAY, later } from "../../platform/clock.ts";
import type { BillingContext } from "../context.ts";
import type { Schedule } from "../schedules/schedule.ts";

/** At the fastest that ledgers close. */
const LEDGERS_A_DAY = 17_280;

/** Another merchant's charge may cost more than this one: its jar may have more recipients. */
const FEE_MARGIN = 2n;

interface Demand {
  jarOwner: string | null;
  /** In stroops, over the last day. */
  spent: bigint;
  /** Charges that are due within the next day. */
  coming: number;
}

/** What stands in the way of spending `fee` on this schedule, if anything does. */
export async function checkFeeBudget(
  context: BillingContext,
  { jarOwner }: Schedule,
  { maxFee: fee, afterLedger }: { maxFee: bigint; afterLedger: number },
): Promise<"fee_budget_spent" | "fee_share_spent" | undefined> {
  const budget = context.settings.COLLECT_DAILY_FEE_BUDGET;
  const demands = await demandsAt(context, afterLedger);
  const left = demands.reduce((rest, { spent }) => rest - spent, budget);
  if (fee > left) return "fee_budget_spent";

  const share = budget / BigInt(Math.max(1, demands.length));
  const ownFees = demands.find((demand) => demand.jarOwner === jarOwner)?.spent ?? 0n;
  // A first charge may cost more than a share, when merchants are many.
  if (ownFees === 0n || ownFees + fee <= share) return undefined;

  let kept = 0n;
  for (const other of demands) {
    if (other.jarOwner === jarOwner || other.spent >= share) continue;
    const needed = BigInt(other.coming) * fee * FEE_MARGIN;
    kept += needed < share - other.spent ? needed : share - other.spent;
  }
  return fee > left - kept ? "fee_share_spent" : undefined;
}

async function demandsAt({ db, clock }: BillingContext, ledger: number): Promise<Demand[]> {
  const { rows } = await sql<Demand>`
    select jar_owner, sum(fee) as spent, sum(coming) as coming from (
      select jar_owner, fee, 0 as coming from collector_transactions
      where signed_at > ${later(clock(), -DAY)}
      union all
      select jar_owner, 0, 1 from schedules
      where collecting and collect_from <= ${ledger + LEDGERS_A_DAY}
    ) demands group by jar_owner`.execute(db);
  return rows;
}
