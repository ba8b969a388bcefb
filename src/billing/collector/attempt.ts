import { collectCall, collectRefusal } from "../../chain/contracts/recurring.ts";
import { ledgerHead } from "../../chain/ledger-head.ts";
import type { TransactionSender } from "../../chain/transactions/sender.ts";
import { DAY, HOUR, later, MINUTE } from "../../platform/clock.ts";
import type { ChainContext } from "../context.ts";
import type { FailureCode } from "../mandates/life-cycle.ts";
import { followedLedger } from "../progress.ts";
import { ledgersIn, type Hold } from "../schedules/schedule.ts";
import { conclude } from "./conclude.ts";
import type { DueSchedule } from "./queue.ts";
import type { Problem } from "./status.ts";
import { compareWithChain, type Surprise } from "./surprise.ts";
import { feesOfLastDay, recordTransaction } from "./transactions.ts";

export type CollectorContext = ChainContext & { sender: TransactionSender };

/** How long a signed transaction may wait for a ledger. */
export const VALID_FOR = MINUTE;

/** One try at one due schedule. It ends in a stored transaction, a later try, or a `Problem`. */
export class Attempt {
  readonly #context: CollectorContext;
  readonly #schedule: DueSchedule;
  readonly #signal: AbortSignal;

  constructor(context: CollectorContext, schedule: DueSchedule, signal: AbortSignal) {
    this.#context = context;
    this.#schedule = schedule;
    this.#signal = signal;
  }

  async run(): Promise<Problem | undefined> {
    const { db, clock, settings, sender, contractId } = this.#context;
    const { endsAt, isClaimed, mayJoin } = this.#schedule;
    if (mayJoin && !isClaimed) return this.#postpone(DAY);
    // It could land after the end.
    if (endsAt && endsAt <= later(clock(), VALID_FOR)) return this.#postpone(HOUR);
    const surprise = await compareWithChain(this.#context, this.#schedule, this.#signal);
    if (surprise) return this.#reconcile(surprise);

    const call = collectCall(contractId, this.#schedule.id);
    const prepared = await sender.prepare(call, this.#signal);
    if (prepared.status === "unfunded") return "unfunded";
    if (prepared.status === "refused") return this.#refused(prepared);
    if (prepared.status === "too-expensive") return this.#postpone(10 * MINUTE, "fee_too_high");

    // After a transaction that only restores entries, the schedule is still due.
    const { transaction } = prepared;
    const fees = (await feesOfLastDay(db, clock())) + transaction.maxFee;
    if (fees > settings.COLLECT_DAILY_FEE_BUDGET) return "fee_budget_spent";
    await recordTransaction(this.#context, this.#schedule, transaction);
    return undefined;
  }

  /** Uses up none of the payer's attempts. */
  async #postpone(wait: number, heldBy: Hold | null = null): Promise<undefined> {
    const collectFrom = await this.#ledgerAfter(wait);
    await conclude(this.#context, this.#schedule, { collectFrom, heldBy });
  }

  /** Leaves it to the follower, unless that is at the head already: then the event was lost. */
  async #reconcile(surprise: Surprise): Promise<undefined> {
    const { db, rpc } = this.#context;
    const { ledger } = await ledgerHead(rpc, this.#signal);
    // The node that gave the head may lag behind the one that showed the surprise.
    if ((await followedLedger(db)) < rpc.newestStateLedger) return this.#postpone(MINUTE);

    if ("ended" in surprise) {
      const reason = surprise.ended;
      const changes = { collecting: false, cancelled: reason === "schedule_cancelled" };
      await conclude(this.#context, this.#schedule, changes, { kind: "revoked", reason });
    } else {
      const { nextDueLedger } = surprise;
      const { periodLedgers, nextDueLedger: known } = this.#schedule;
      const collectFrom = Math.max(nextDueLedger, ledger + periodLedgers);
      const unseen = Math.max(0, Math.round((nextDueLedger - known) / periodLedgers));
      await conclude(this.#context, this.#schedule, { nextDueLedger, collectFrom }, { unseen });
    }
  }

  #refused(refusal: { error: string; code?: number }): Promise<undefined> {
    const { log, settings } = this.#context;
    const wait = settings.CHARGE_RETRY_SCHEDULE[this.#schedule.failures];
    switch (collectRefusal(refusal)) {
      case "no-balance":
        return this.#fail("insufficient_balance", wait);
      case "no-trustline":
        return this.#fail("no_trustline", wait);
      case "no-allowance":
        return this.#fail("insufficient_allowance", undefined);
      case "jar-gone":
        return this.#reconcile({ ended: "jar_changed" });
      case "not-due":
      case "schedule-gone":
        return this.#postpone(MINUTE);
      default:
        log.warn(
          { scheduleId: String(this.#schedule.id), reason: refusal.error },
          "the contract refuses a collection",
        );
        return this.#postpone(HOUR, "contract_refused");
    }
  }

  async #fail(code: FailureCode, retryIn: number | undefined): Promise<undefined> {
    const willRetry = retryIn !== undefined;
    const next = willRetry
      ? { collectFrom: await this.#ledgerAfter(retryIn) }
      : { collecting: false };
    const changes = { ...next, failures: this.#schedule.failures + 1 };
    await conclude(this.#context, this.#schedule, changes, { kind: "refused", code, willRetry });
  }

  async #ledgerAfter(wait: number): Promise<number> {
    const { ledger, secondsPerLedger } = await ledgerHead(this.#context.rpc, this.#signal);
    return ledger + ledgersIn(wait, secondsPerLedger);
  }
}
