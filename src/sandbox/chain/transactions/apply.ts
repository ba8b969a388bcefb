import { type Transaction, xdr } from "@stellar/stellar-sdk";
import type { EmittedEvent } from "../contract.ts";
import type { Receipt } from "../history.ts";
import type { LocalChain } from "../local-chain.ts";
import type { Admitted } from "./admission.ts";
import { checkConsent } from "./authorization.ts";
import { execute, type Execution, isCallFailure } from "./execute.ts";
import { resourceFee } from "./fees.ts";
import { callResult, callSucceeded, restoreResult, transactionResult } from "./receipts.ts";
import type { CallRequest } from "./request.ts";

/** A transaction that has run, in a ledger that has yet to close. */
export interface OpenTransaction {
  hash: string;
  successful: boolean;
  events: EmittedEvent[];
  receipt?: () => Receipt;
}

interface Outcome {
  result: xdr.OperationResult;
  /** Absent if the operation failed. */
  success?: { cost: bigint; events: EmittedEvent[]; value?: xdr.ScVal };
}

export function hashOf(transaction: Transaction): string {
  return Buffer.from(transaction.hash()).toString("hex");
}

/** A transaction that fails changes nothing, but it pays a fee and uses up its sequence number. */
export function apply(chain: LocalChain, admitted: Admitted): OpenTransaction {
  const { transaction, request, account, resourceBudget } = admitted;
  const { result, success } =
    request.kind === "call"
      ? call(chain, request, resourceBudget)
      : restore(chain, request.keys, resourceBudget);
  const fee = chain.queue.inclusionFee + (success?.cost ?? resourceFee(0));
  account.balance -= fee;
  account.sequence += 1n;

  const results = xdr.TransactionResultResult;
  const outcome = success ? results.txSuccess([result]) : results.txFailed([result]);
  return {
    hash: hashOf(transaction),
    successful: success !== undefined,
    events: success?.events ?? [],
    receipt: () => ({
      envelope: transaction.toEnvelope(),
      result: transactionResult(outcome, fee),
      returnValue: success?.value,
    }),
  };
}

function call(chain: LocalChain, request: CallRequest, budget: bigint): Outcome {
  const failures = xdr.InvokeHostFunctionResult;
  let execution: Execution | undefined;
  const failed = (failure: xdr.InvokeHostFunctionResult): Outcome => {
    execution?.rollBack();
    return { result: callResult(failure) };
  };
  try {
    execution = execute(chain, request.invocation);
    const { value, events, footprint, authorizers } = execution;
    if (chain.storage.archivedIn(footprint).length > 0) {
      return failed(failures.invokeHostFunctionEntryArchived());
    }
    const nonces = checkConsent(chain, request, authorizers);
    const cost = resourceFee(footprint.length);
    if (cost > budget) return failed(failures.invokeHostFunctionInsufficientRefundableFee());
    for (const nonce of nonces) chain.queue.usedNonces.add(nonce);
    return { result: callSucceeded(value), success: { cost, events, value } };
  } catch (error) {
    if (!isCallFailure(error)) throw error;
    return failed(failures.invokeHostFunctionTrapped());
  }
}

function restore(chain: LocalChain, keys: xdr.LedgerKey[], budget: bigint): Outcome {
  const results = xdr.RestoreFootprintResult;
  const cost = resourceFee(keys.length);
  if (cost > budget) {
    return { result: restoreResult(results.restoreFootprintInsufficientRefundableFee()) };
  }
  for (const key of keys) chain.storage.restore(key);
  return {
    result: restoreResult(results.restoreFootprintSuccess()),
    success: { cost, events: [] },
  };
}
