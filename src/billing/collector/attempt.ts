import {
  collectCall,
  type CollectRefusal,
  collectRefusal,
} from "../../chain/contracts/recurring.ts";
import { ledgerHead } from "../../chain/ledger-head.ts";
import type { TransactionSender } from "../../chain/transactions/sender.ts";
import { jarKey } from "../../payments/tip-splitter.ts";
import { DAY, HOUR, later, MINUTE } from "../../platform/clock.ts";
import { tokenAmount } from "../../platform/words.ts";
import type { ChainContext } from "../context.ts";
import type { FailureCode } from "../mandates/life-cycle.ts";
import { coverage, followedLedger } from "../progress.ts";
import { ledgersIn, type Hold } from "../schedules/schedule.ts";
import type { Problem } from "../schema.ts";
import { conclude, holdMerchant } from "./conclude.ts";
import { checkFeeBudget } from "./fee-budget.ts";
import type { DueSchedule } from "./queue.ts";
import { compareWithChain, type ScheduleDrift } from "./drift.ts";
import { recordTransaction } from "./transactions.ts";

export type CollectorContext = ChainContext & { sender: TransactionSender };

/** How long a signed transaction may wait for a ledger. */
export const VALID_FOR = MINUTE;

const FEE_WAIT = 10 * MINUTE;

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
    const { clock, sender, contractId } = this.#context;
    const { endsAt, mayJoin } = this.#schedule;
    if (mayJoin && !(await this.#isClaimed())) return this.#postpone(DAY);
    // It could land after the end.
    if (endsAt && endsAt <= later(clock(), VALID_FOR)) return this.#postpone(HOUR);
    const drift = await compareWithChain(this.#context, this.#schedule, this.#signal);
    if (drift) return this.#reconcile(drift);

    const call = collectCall(contractId, this.#schedule.id);
    const prepared = await sender.prepare(call, this.#signal);
    if (prepared.status === "unfunded") return "unfunded";
    if (prepared.status === "refused") return this.#refused(prepared);
    if (prepared.status === "too-expensive") return this.#holdForFee(prepared.fee);

    // After a transaction that only restores entries, the schedule is still due.
    const { transaction } = prepared;
    const obstacle = await checkFeeBudget(this.#context, this.#schedule, transaction);
    if (obstacle === "fee_budget_spent") return obstacle;
    if (obstacle === "fee_share_spent") return this.#holdForShare();
    await recordTransaction(this.#context, this.#schedule, transaction);
    return undefined;
  }

  /** Unless an account here has the jar, a collection would be announced to nobody. */
  async #isClaimed(): Promise<boolean> {
    const { db, profiles } = this.#context;
    const { jarId, jarOwner } = this.#schedule;
    const [profile] = (await profiles.find(db, "wallet", jarOwner ? [jarOwner] : [])).values();
    return profile?.jarId === jarId && profile.claimedAt !== null;
  }

  /** Uses up none of the payer's attempts. */
  async #postpone(wait: number, heldBy: Hold | null = null): Promise<undefined> {
    const collectFrom = await this.#ledgerAfter(wait);
    await conclude(this.#context, this.#schedule, { collectFrom, heldBy });
  }

  #holdForFee(fee: bigint): Promise<undefined> {
    const details = { heldBy: "fee_too_high", fee: tokenAmount(fee, "XLM") } as const;
    this.#warn(details, "a collection would cost more than COLLECT_MAX_FEE, and waits");
    return this.#postpone(FEE_WAIT, details.heldBy);
  }

  async #holdForShare(): Promise<undefined> {
    const heldBy = "fee_share_spent";
    const { jarId } = this.#schedule;
    this.#warn({ heldBy, jarId }, "a merchant has used its share of COLLECT_DAILY_FEE_BUDGET");
    const collectFrom = await this.#ledgerAfter(FEE_WAIT);
    await holdMerchant(this.#context, this.#schedule, { collectFrom, heldBy });
  }

  /** Leaves it to the follower, unless that is at the head already: then the event was lost. */
  async #reconcile(drift: ScheduleDrift): Promise<undefined> {
    const { db, rpc } = this.#context;
    const { ledger } = await ledgerHead(rpc, this.#signal);
    // Not `ledger`: nodes differ, and the one that showed the change may be further ahead.
    const isBehind = (await followedLedger(db)) < rpc.newestStateLedger;
    if (isBehind || (await coverage(db)).waiting.includes(jarKey(this.#schedule.jarId))) {
      return this.#postpone(MINUTE, this.#schedule.heldBy);
    }

    if ("ended" in drift) {
      const reason = drift.ended;
      const changes = { collecting: false, cancelled: reason === "schedule_cancelled" };
      await conclude(this.#context, this.#schedule, changes, { kind: "revoked", reason });
    } else {
      const { nextDueLedger } = drift;
      const { periodLedgers, nextDueLedger: known } = this.#schedule;
      const collectFrom = Math.max(nextDueLedger, ledger + periodLedgers);
      const unseen = Math.max(0, Math.round((nextDueLedger - known) / periodLedgers));
      await conclude(this.#context, this.#schedule, { nextDueLedger, collectFrom }, { unseen });
    }
  }

  async #refused(refusal: { error: string; code?: number }): Promise<undefined> {
    const wait = this.#context.settings.CHARGE_RETRY_SCHEDULE[this.#schedule.failures];
    const reason = collectRefusal(refusal);
    if (await this.#isDisproved(reason)) {
      this.#warn({ reason: refusal.error }, "the ledger does not bear out a refused collection");
      return this.#postpone(MINUTE, "contract_refused");
    }
    switch (reason) {
      case "no-balance":
        return this.#fail("insufficient_balance", wait);
      case "no-trustline":
      case "trustline-frozen":
        return this.#fail("no_trustline", wait);
      case "no-allowance":
        return this.#fail("insufficient_allowance", undefined);
      case "jar-replaced":
        // No entry that we know of can confirm this, so it must be refused at two ledgers.
        return this.#schedule.heldBy === "contract_refused"
          ? this.#reconcile({ ended: "jar_changed" })
          : this.#postpone(MINUTE, "contract_refused");
      // Both were there a moment ago. If they are really gone, the next attempt finds that out.
      case "jar-gone":
      case "schedule-gone":
      case "not-due":
        return this.#postpone(MINUTE);
      default:
        this.#warn({ reason: refusal.error }, "the contract refuses a collection");
        return this.#postpone(HOUR, "contract_refused");
    }
  }

  /** A simulation takes an entry that the node could not read for one that the payer lacks. */
  async #isDisproved(reason: CollectRefusal): Promise<boolean> {
    const { tokenReader, contractId } = this.#context;
    const { supporter, amount } = this.#schedule;
    if (reason === "no-trustline") return tokenReader.hasTrustline(supporter, this.#signal);
    if (reason !== "no-allowance") return false;
    return (await tokenReader.allowance(supporter, contractId, this.#signal)).amount >= amount;
  }

  async #fail(code: FailureCode, retryIn: number | undefined): Promise<undefined> {
    const willRetry = retryIn !== undefined;
    const next = willRetry
      ? { collectFrom: await this.#ledgerAfter(retryIn) }
      : { collecting: false };
    const changes = { ...next, failures: this.#schedule.failures + 1 };
    await conclude(this.#context, this.#schedule, changes, { kind: "refused", code, willRetry });
  }

  #warn(details: object, message: string): void {
    this.#context.log.warn({ scheduleId: String(this.#schedule.id), ...details }, message);
  }

  async #ledgerAfter(wait: number): Promise<number> {
    const { ledger, secondsPerLedger } = await ledgerHead(this.#context.rpc, this.#signal);
    return ledger + ledgersIn(wait, secondsPerLedger);
  }
}
