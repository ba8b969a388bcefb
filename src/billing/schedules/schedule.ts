import type { LedgerHead } from "../../chain/ledger-head.ts";
import type { NewSchedule } from "../../payments/payment.ts";
import { newRecurringTip, type RecurringTip } from "../../payments/recurring-tips.ts";
import { later, SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";

/** Why a due charge waits, through no fault of its payer. */
export type Hold = "fee_too_high" | "fee_share_spent" | "contract_refused" | "transaction_failed";

/** A recurring tip on chain, as far as the chain has been followed, and what we mean to do with it. */
export interface Schedule extends Omit<RecurringTip, "joined"> {
  amount: bigint;
  message: string;
  periodSeconds: number;
  collecting: boolean;
  /** The first ledger in which we collect. It never lies before `nextDueLedger`. */
  collectFrom: number;
  /** Attempts since the last collection that the payer's balance did not cover. */
  failures: number;
  heldBy: Hold | null;
}

export function newSchedule(event: NewSchedule, secondsPerLedger: number): Schedule {
  const { amount, message, periodLedgers, nextDueLedger } = event;
  return {
    ...newRecurringTip(event),
    amount,
    message,
    periodSeconds: Math.round(periodLedgers * secondsPerLedger),
    collecting: false,
    collectFrom: nextDueLedger,
    failures: 0,
    heldBy: null,
  };
}

/** In ledgers. */
export function shortestPeriod(settings: Settings, secondsPerLedger: number): number {
  return ledgersIn(settings.COLLECT_MIN_PERIOD, secondsPerLedger);
}

export function ledgersIn(milliseconds: number, secondsPerLedger: number): number {
  return Math.max(1, Math.round(milliseconds / SECOND / secondsPerLedger));
}

/** When a ledger is likely to close, reckoned from one whose time is known. */
export function timeOf(ledger: number, known: LedgerHead): Date {
  return later(known.closedAt, (ledger - known.ledger) * known.secondsPerLedger * SECOND);
}
