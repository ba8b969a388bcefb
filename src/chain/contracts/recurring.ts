import { nativeToScVal, scValToBigInt, type xdr } from "@stellar/stellar-sdk/base";
import { ContractReader, type ContractReaderOptions } from "../contract-reader.ts";
import type { Rpc } from "../rpc.ts";
import { asAddress, asMap, asText } from "../sc-fields.ts";
import { contractErrorCode } from "../transactions/host-error.ts";
import { callIn, type ContractCall, transactionRecord } from "../transactions/records.ts";
import { type ScheduleTerms, termsIn } from "./recurring-events.ts";

export {
  decodeRecurringEvent,
  type RecurringEvent,
  type ScheduleTerms,
} from "./recurring-events.ts";

export interface ChainSchedule extends ScheduleTerms {
  supporter: string;
  message: string;
  /** The ledger as of which this holds. */
  ledger: number;
}

/** What a transaction's own call says about the tips in it. */
export type TipOrigin =
  | { kind: "collection"; scheduleId: bigint }
  | { kind: "plain-tip" }
  /** It went through another contract, or has left the node's history: watch `nextDueLedger`. */
  | { kind: "unknown" };

const COLLECT = "collect_recurring";
const RECURRING_NOT_FOUND = 16;
const SCHEDULES = { notFoundCode: RECURRING_NOT_FOUND, entries: ["Recurring"] };
const NO_SUCH_FUNCTION = "Error(WasmVm, MissingValue)";

/** The tip-splitter's recurring tips. */
export class RecurringReader {
  readonly #contract: ContractReader;
  readonly #contractId: string;
  readonly #rpc: Rpc;

  constructor(options: ContractReaderOptions) {
    this.#contract = new ContractReader(options);
    this.#contractId = options.contractId;
    this.#rpc = options.rpc;
  }

  /** Asks the contract, since its version number does not tell. An upgrade can change the answer. */
  async isSupported(signal?: AbortSignal): Promise<boolean> {
    // Ids count from 1, so a contract that has the function refuses this with a code of its own.
    const failure = await this.#contract.failureOf(COLLECT, [idOf(0n)], signal);
    if (failure === NO_SUCH_FUNCTION) return false;
    if (failure === undefined || contractErrorCode(failure) !== undefined) return true;
    throw new Error(`The contract's ${COLLECT} failed: ${failure}.`);
  }

  /** Undefined if it was cancelled or never existed. */
  async getSchedule(scheduleId: bigint, signal?: AbortSignal): Promise<ChainSchedule | undefined> {
    const found = await this.#contract.find("get_recurring", idOf(scheduleId), SCHEDULES, signal);
    if (!found) return undefined;
    const schedule = asMap(found.value, "the schedule");
    return {
      ...termsIn(schedule),
      supporter: asAddress(schedule.get("supporter"), "supporter"),
      message: asText(schedule.get("message"), "message"),
      ledger: found.ledger,
    };
  }

  async originOf(txHash: string, signal?: AbortSignal): Promise<TipOrigin> {
    const record = await transactionRecord(this.#rpc, txHash, signal);
    if (record.status !== "SUCCESS") return { kind: "unknown" };
    const call = callIn(record.envelopeXdr);
    if (call?.contractId !== this.#contractId) return { kind: "unknown" };
    const id = call.name === COLLECT ? call.args[0] : undefined;
    return id ? { kind: "collection", scheduleId: scValToBigInt(id) } : { kind: "plain-tip" };
  }
}

export function collectCall(contractId: string, scheduleId: bigint): ContractCall {
  return { contractId, name: COLLECT, args: [idOf(scheduleId)] };
}

// The token's codes, 9 to 13, mean other things in the splitter, but none that a collection checks.
const COLLECT_REFUSALS = {
  "not-due": [23],
  "no-balance": [22, 10],
  "no-allowance": [24, 9],
  "no-trustline": [13],
  "trustline-frozen": [11],
  "schedule-gone": [RECURRING_NOT_FOUND],
  "jar-gone": [3],
  "jar-replaced": [48],
  "cannot-split": [27, 30],
  paused: [33, 39],
};

export type CollectRefusal = keyof typeof COLLECT_REFUSALS | "other";

/** Why `collect_recurring` was refused. Nothing says that `other` is the supporter's doing. */
export function collectRefusal({ code = 0 }: { code?: number }): CollectRefusal {
  const reasons = Object.keys(COLLECT_REFUSALS) as (keyof typeof COLLECT_REFUSALS)[];
  return reasons.find((reason) => COLLECT_REFUSALS[reason].includes(code)) ?? "other";
}

function idOf(scheduleId: bigint): xdr.ScVal {
  return nativeToScVal(scheduleId, { type: "u128" });
}
