import type { ScheduleTerms } from "../../chain/contracts/recurring.ts";
import type { LedgerHead } from "../../chain/ledger-head.ts";
import { later, SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { referenceIn } from "../mandates/mandate.ts";

/** Why a due charge waits, through no fault of its payer. */
export type Hold = "fee_too_high" | "fee_share_spent" | "contract_refused" | "transaction_failed";

/** A recurring tip on chain, as far as the chain has been followed, and what we mean to do with it. */
export interface Schedule {
  id: bigint;
  /** The newest event that changed it. */
  eventId: string;
  supporter: string;
  jarId: string;
  /** Whom the supporter meant to pay: the jar's owner when the schedule was made. */
  jarOwner: string | null;
  amount: bigint;
  message: string;
  periodLedgers: number;
  periodSeconds: number;
  nextDueLedger: number;
  cancelled: boolean;
  /** Its next collection makes it a membership. */
  mayJoin: boolean;
  collecting: boolean;
  /** The first ledger in which we collect. It never lies before `nextDueLedger`. */
  collectFrom: number;
  /** Attempts since the last collection that the payer's balance did not cover. */
  failures: number;
  heldBy: Hold | null;
}

export function newSchedule(
  terms: ScheduleTerms & Pick<Schedule, "id" | "eventId" | "supporter" | "jarOwner" | "message">,
  secondsPerLedger: number,
): Schedule {
  return {
    ...terms,
    periodSeconds: Math.round(terms.periodLedgers * secondsPerLedger),
    cancelled: false,
    // One that names a mandate must not be collected on other terms than that mandate's.
    mayJoin: referenceIn(terms.message) === undefined && terms.jarOwner !== terms.supporter,
    collecting: false,
    collectFrom: terms.nextDueLedger,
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
