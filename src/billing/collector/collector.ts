import { RpcError } from "../../chain/rpc-errors.ts";
import { lookUp, send } from "../../chain/transactions/submission.ts";
import { later, MINUTE, SECOND } from "../../platform/clock.ts";
import type { Job } from "../../platform/loop.ts";
import { followedLedger } from "../progress.ts";
import type { Schedule } from "../schedules/schedule.ts";
import { loadSchedules } from "../schedules/store.ts";
import type { Problem } from "../schema.ts";
import { Attempt, type CollectorContext } from "./attempt.ts";
import { conclude } from "./conclude.ts";
import { nextDue } from "./queue.ts";
import { reportStatus } from "./status.ts";
import { compareWithChain } from "./drift.ts";
import { openTransaction, settleTransaction, type OpenTransaction } from "./transactions.ts";

const POLL_WAIT = SECOND;
const IDLE_WAIT = 2 * SECOND;
const PROBLEM_WAIT = 10 * SECOND;
const REPORT_EVERY = MINUTE;
/** About an hour. Each failure costs a fee, and the simulation had promised success. */
const LEDGERS_AFTER_FAILURE = 720;

interface Turn {
  wait: number;
  problem?: Problem;
}

/**
 * Calls `collect_recurring` for schedules that are due, one transaction at a time. It never marks
 * a charge as paid: the follower does, for our collections as for anyone's.
 */
export class Collector implements Job {
  readonly name = "collector";
  readonly #context: CollectorContext;
  /** The hash that a node has taken from us. */
  #accepted: string | undefined;
  #reported: { at: Date; problem: Problem | null; balance: bigint | null } | undefined;

  constructor(context: CollectorContext) {
    this.#context = context;
  }

  async runOnce(signal: AbortSignal): Promise<number> {
    try {
      const open = await openTransaction(this.#context.db);
      const { wait, problem } = await (open ? this.#settle(open, signal) : this.#begin(signal));
      await this.#report(problem ?? null, signal);
      return wait;
    } catch (error) {
      const problem = error instanceof RpcError ? "rpc_unavailable" : "internal_error";
      // If the database is what failed, the first error is the one worth logging.
      if (!signal.aborted)
        await this.#write(problem, this.#reported?.balance ?? null).catch(() => undefined);
      throw error;
    }
  }

  /** Due by the follower's ledger, so an idle collector asks the chain nothing. */
  async #begin(signal: AbortSignal): Promise<Turn> {
    const { db } = this.#context;
    const due = await nextDue(db, await followedLedger(db));
    if (!due) return { wait: IDLE_WAIT };
    const problem = await new Attempt(this.#context, due, signal).run();
    return { wait: problem ? PROBLEM_WAIT : 0, problem };
  }

  /** Waits until the chain tells its end. A copy is harmless, so a crash needs no other recovery. */
  async #settle(transaction: OpenTransaction, signal: AbortSignal): Promise<Turn> {
    const { db, rpc } = this.#context;
    const { scheduleId, scheduleEventId } = transaction;
    const fate = await lookUp(rpc, transaction, signal);
    const schedule = (await loadSchedules(db, [scheduleId])).get(scheduleId);
    const isStillWanted = schedule?.collecting && schedule.eventId === scheduleEventId;

    if (fate.status === "pending") {
      const problem = isStillWanted ? await this.#send(transaction, schedule, signal) : undefined;
      return { wait: POLL_WAIT, problem };
    }
    if (fate.status === "failed") this.#warn(transaction, fate.reason, "a collection failed");
    if (fate.status === "failed" && isStillWanted) {
      const collectFrom = fate.ledger + LEDGERS_AFTER_FAILURE;
      await conclude(this.#context, schedule, { collectFrom, heldBy: "transaction_failed" });
    }
    if (fate.status === "expired" && isStillWanted) {
      // To the back of the queue, so that one which never lands cannot hold up the others.
      await conclude(this.#context, schedule, { collectFrom: transaction.afterLedger });
    }
    const unknownFee = fate.status === "forgotten" ? transaction.fee : 0n;
    await settleTransaction(db, transaction, "feeCharged" in fate ? fate.feeCharged : unknownFee);
    return { wait: 0 };
  }

  async #send(
    transaction: OpenTransaction,
    schedule: Schedule,
    signal: AbortSignal,
  ): Promise<Problem | undefined> {
    if (this.#accepted === transaction.hash) return undefined;
    // After a crash or a busy node, it was signed some time ago.
    if (await compareWithChain(this.#context, schedule, signal)) return undefined;
    const answer = await send(this.#context.rpc, transaction, signal);
    if (answer.status === "accepted") this.#accepted = transaction.hash;
    // A used sequence number most likely means that it has just landed.
    if (answer.status !== "rejected" || answer.reason === "txBadSeq") return undefined;
    if (this.#reported?.problem !== "transaction_rejected") {
      this.#warn(transaction, answer.reason, "the node rejects a collection");
    }
    return "transaction_rejected";
  }

  #warn({ scheduleId, hash }: OpenTransaction, reason: string, message: string): void {
    this.#context.log.warn({ scheduleId: String(scheduleId), hash, reason }, message);
  }

  /** Once a minute, and whenever the problem changes. */
  async #report(problem: Problem | null, signal: AbortSignal): Promise<void> {
    const { clock, sender } = this.#context;
    const last = this.#reported;
    if (last?.problem === problem && clock() < later(last.at, REPORT_EVERY)) return;
    await this.#write(problem, (await sender.account(signal))?.spendable ?? 0n);
  }

  async #write(problem: Problem | null, balance: bigint | null): Promise<void> {
    const { db, clock, sender } = this.#context;
    const at = clock();
    await reportStatus(db, { address: sender.address, balance, problem, reportedAt: at });
    this.#reported = { at, problem, balance };
  }
}
