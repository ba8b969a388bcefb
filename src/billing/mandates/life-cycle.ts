import type { BillingEventType, ChargeStatus, MandateStatus } from "../../client/billing-events.ts";
import { DAY, later } from "../../platform/clock.ts";
import { idOfStep, type ChargeRecord, type MandateRecord } from "./mandate.ts";

export interface State {
  mandate: MandateRecord;
  /** The charge that waits to be collected. An active mandate has one, and no other has. */
  open?: ChargeRecord;
}

export type Paid = Pick<ChargeRecord, "payer" | "amount" | "txHash">;

export type EndReason =
  | "schedule_cancelled"
  | "terms_changed"
  | "jar_changed"
  | "merchant_cancelled"
  | "contract_replaced";

export type FailureCode = "insufficient_balance" | "insufficient_allowance" | "no_trustline";

/** What the chain suggests about the next collection. */
export interface Outlook {
  dueAt: Date;
  allowanceExpiresAt: Date | null;
}

export type MandateInput =
  | { kind: "opened" }
  /** A ledger closed at this time, and all earlier ones have been followed, but for any gap. */
  | { kind: "time"; at: Date; gapFoundAt: Date | null }
  | { kind: "payment"; payment: Paid; isLate: boolean }
  /** A schedule that matches the mandate's terms appeared. */
  | { kind: "schedule"; supporter: string; scheduleId: bigint; eventId: string; outlook: Outlook }
  /** A payment that the mandate's own schedule made. */
  | { kind: "collection"; payment: Paid; outlook: Outlook }
  /** `chargesPaid` has grown by collections whose events were lost. */
  | { kind: "recounted" }
  | { kind: "refused"; code: FailureCode; willRetry: boolean }
  | { kind: "revoked"; reason: EndReason };

/** One event, and how things stand after it. */
export interface Step extends State {
  type: BillingEventType;
  charge?: ChargeRecord;
}

type Move =
  | { mandate: keyof typeof STATUS_AFTER; set?: Partial<MandateRecord> }
  | { charge: ChargeStatus; set?: Partial<ChargeRecord> };

const STATUS_AFTER = {
  created: "pending",
  activated: "active",
  completed: "completed",
  revoked: "revoked",
  expired: "expired",
} satisfies Record<string, MandateStatus>;

/** The whole life cycle. What it does not expect yields no step. */
export function advance(state: State, input: MandateInput): Step[] {
  const steps: Step[] = [];
  const { allowanceExpiresAt } = "outlook" in input ? input.outlook : state.mandate;
  const start = { ...state, mandate: { ...state.mandate, allowanceExpiresAt } };
  for (const move of movesFor(state, input)) steps.push(make(steps.at(-1) ?? start, move));
  return steps;
}

export function hasEnded({ status }: MandateRecord): boolean {
  return status !== "pending" && status !== "active";
}

/** The last moment at which a payment is in time. */
export function deadlineOf({ status, endsAt, createdAt }: MandateRecord): Date | null {
  if (status !== "pending") return status === "active" ? endsAt : null;
  const dayLater = later(createdAt, DAY);
  return endsAt && endsAt < dayLater ? endsAt : dayLater;
}

export function isOverdue(mandate: MandateRecord, at: Date): boolean {
  return (deadlineOf(mandate) ?? at) < at;
}

function movesFor({ mandate, open }: State, input: MandateInput): Move[] {
  const { status, payer } = mandate;
  const attempts = (open?.attempts ?? 0) + 1;
  const end = (how: "revoked" | "expired" | "completed", failureCode: string): Move[] =>
    open ? [{ charge: "skipped", set: { failureCode } }, { mandate: how }] : [{ mandate: how }];

  switch (input.kind) {
    case "opened":
      return [{ mandate: "created" }];
    case "time": {
      const { at, gapFoundAt } = input;
      // Its payment may lie in the ledgers that are unread.
      if (status === "pending" && gapFoundAt && mandate.createdAt <= gapFoundAt) return [];
      return isOverdue(mandate, at) ? end("expired", "mandate_expired") : [];
    }
    case "payment": {
      const set = { ...input.payment, attempts: 1 };
      const isAwaited = status === "pending" && payer === null && !input.isLate;
      if (!isAwaited) return [{ charge: "unexpected", set }];
      const paid: Move = { charge: "succeeded", set };
      if (mandate.periodLedgers !== null) return [paid];
      return [{ mandate: "activated", set: { payer: set.payer } }, paid, { mandate: "completed" }];
    }
    case "schedule": {
      const { supporter, scheduleId, eventId: activatedBy, outlook } = input;
      if (status !== "pending" || supporter !== payer) return [];
      return [
        { mandate: "activated", set: { scheduleId, activatedBy } },
        { charge: "scheduled", set: { dueAt: outlook.dueAt } },
      ];
    }
    case "collection": {
      const set = { ...input.payment, attempts, failureCode: null };
      if (hasEnded(mandate)) return [{ charge: "unexpected", set }];
      const next: Move =
        mandate.chargesPaid + 1 === mandate.maxCharges
          ? { mandate: "completed" }
          : { charge: "scheduled", set: { dueAt: input.outlook.dueAt } };
      // Only a membership is still pending when its schedule pays.
      const joined: Move[] = status === "pending" ? [{ mandate: "activated" }] : [];
      return [...joined, { charge: "succeeded", set }, next];
    }
    case "recounted": {
      const isPaidUp = mandate.chargesPaid >= (mandate.maxCharges ?? Infinity);
      return status === "active" && isPaidUp ? end("completed", "collected_unseen") : [];
    }
    case "refused": {
      if (status !== "active") return [];
      const set = { attempts, failureCode: input.code };
      if (input.willRetry) return [{ charge: "failed", set }];
      return [{ charge: "abandoned", set }, { mandate: "revoked" }];
    }
    case "revoked":
      return hasEnded(mandate) ? [] : end("revoked", input.reason);
  }
}

function make({ mandate: before, open }: State, move: Move): Step {
  const mandate = { ...before, sequence: before.sequence + 1 };
  if ("mandate" in move) {
    const changed = { ...mandate, ...move.set, status: STATUS_AFTER[move.mandate] };
    return { type: `mandate.${move.mandate}`, mandate: changed, open };
  }
  const status = move.charge;
  const type = `charge.${status}` as const;
  if (status === "unexpected") {
    return { type, mandate, open, charge: { ...newCharge(mandate), ...move.set, status } };
  }
  const charge = { ...(open ?? newCharge(mandate)), ...move.set, status };
  if (status === "succeeded") {
    const paid = { ...mandate, payer: charge.payer, chargesPaid: mandate.chargesPaid + 1 };
    return { type, mandate: paid, charge };
  }
  const staysOpen = status === "scheduled" || status === "failed";
  return { type, mandate, charge, open: staysOpen ? charge : undefined };
}

function newCharge(mandate: MandateRecord): Omit<ChargeRecord, "status"> {
  const { id: mandateId, merchant, payer, asset, amount } = mandate;
  const untried = { attempts: 0, dueAt: null, txHash: null, failureCode: null };
  return { id: idOfStep("chg", mandate), mandateId, merchant, payer, asset, amount, ...untried };
}
