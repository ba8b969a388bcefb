import { xdr } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import { unixSeconds } from "../../platform/clock.ts";
import type { Rpc } from "../rpc.ts";
import { encoded } from "./encoded.ts";
import { transactionRecord } from "./records.ts";

/** What to store before sending, so that any process can learn how the transaction ended. */
export interface TransactionTicket {
  hash: string;
  /** It was signed after this ledger had closed. */
  afterLedger: number;
  /** No ledger that closes later can hold it. */
  expiresAt: Date;
}

export interface SignedTransaction extends TransactionTicket {
  /** Base64 XDR. It can be sent any number of times, and runs at most once. */
  envelope: string;
  /** The most that it can cost, in stroops. */
  maxFee: bigint;
}

/**
 * One node's answer, which settles nothing: a copy whose answer was lost may already have landed,
 * and then this one is rejected with `txBadSeq`. Only `lookUp` tells how a transaction ended.
 */
export type SendAnswer =
  | { status: "accepted" }
  | { status: "busy" }
  | { status: "rejected"; reason: xdr.TransactionResultResult["type"] };

export type TransactionFate =
  | { status: "succeeded"; ledger: number; feeCharged: bigint }
  | { status: "failed"; ledger: number; feeCharged: bigint; reason: string }
  /** It may still land. */
  | { status: "pending" }
  /** It never landed and never can. */
  | { status: "expired" }
  /** It can no longer land, but the node has dropped the ledgers in which it may have. */
  | { status: "forgotten" };

const answerSchema = z.discriminatedUnion("status", [
  z.object({ status: z.enum(["PENDING", "DUPLICATE", "TRY_AGAIN_LATER"]) }),
  z.object({ status: z.literal("ERROR"), errorResultXdr: encoded(xdr.TransactionResult) }),
]);

export async function send(
  rpc: Rpc,
  { envelope }: Pick<SignedTransaction, "envelope">,
  signal?: AbortSignal,
): Promise<SendAnswer> {
  const accept = (result: unknown) => answerSchema.parse(result);
  const answer = await rpc.ask("sendTransaction", { transaction: envelope }, accept, signal);
  if (answer.status === "ERROR") {
    return { status: "rejected", reason: answer.errorResultXdr.result.type };
  }
  return { status: answer.status === "TRY_AGAIN_LATER" ? "busy" : "accepted" };
}

/** Judges by the ledgers of the node that answers, so neither our clock nor its lag can mislead. */
export async function lookUp(
  rpc: Rpc,
  { hash, afterLedger, expiresAt }: TransactionTicket,
  signal?: AbortSignal,
): Promise<TransactionFate> {
  const record = await transactionRecord(rpc, hash, signal);
  if (record.status === "NOT_FOUND") {
    if (record.latestLedgerCloseTime <= unixSeconds(expiresAt)) return { status: "pending" };
    return { status: record.oldestLedger <= afterLedger + 1 ? "expired" : "forgotten" };
  }
  const { ledger, resultXdr } = record;
  const { feeCharged, result } = resultXdr;
  // A node from before this ledger would give the next transaction a used sequence number.
  rpc.requireLedger(ledger);
  return record.status === "SUCCESS"
    ? { status: "succeeded", ledger, feeCharged }
    : { status: "failed", ledger, feeCharged, reason: reasonOf(result) };
}

/** Such as `invokeHostFunctionTrapped`. A contract's error code is not kept: simulate again for it. */
function reasonOf(result: xdr.TransactionResultResult): string {
  const operation = result.type === "txFailed" ? result.value[0] : undefined;
  if (!operation) return result.type;
  return operation.type === "opInner" ? operation.value.value.type : operation.type;
}
