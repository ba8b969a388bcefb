import { type Transaction, xdr } from "@stellar/stellar-sdk";
import type { EmittedEvent } from "../contract.ts";
import type { Receipt } from "../history.ts";
import type { ChainState } from "../state.ts";
import { Token } from "../token.ts";
import { BASE_RESERVE, type LedgerAccount, MINIMUM_BALANCE } from "./accounts.ts";
import type { Admitted } from "./admission.ts";
import { checkConsent } from "./authorization.ts";
import { execute, type Execution, isCallFailure } from "./execute.ts";
import { resourceFee } from "./fees.ts";
import {
  callResult,
  callSucceeded,
  restoreResult,
  transactionResult,
  trustResult,
} from "./receipts.ts";
import type { CallRequest, TrustRequest } from "./request.ts";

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
export function apply(chain: ChainState, admitted: Admitted): OpenTransaction {
  const { transaction, request, account } = admitted;
  const { result, success } = operate(chain, admitted);
  const costOfFailure = request.kind === "trust" ? 0n : resourceFee(0);
  const fee = chain.queue.inclusionFee + (success?.cost ?? costOfFailure);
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

function operate(chain: ChainState, { request, account, resourceBudget }: Admitted): Outcome {
  switch (request.kind) {
    case "call":
      return call(chain, request, resourceBudget);
    case "restore":
      return restore(chain, request.keys, resourceBudget);
    case "trust":
      return changeTrust(chain, request, account);
  }
}

function call(chain: ChainState, request: CallRequest, budget: bigint): Outcome {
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
    const cost = resourceFee(footprint.length) + chain.queue.rent;
    if (cost > budget) return failed(failures.invokeHostFunctionInsufficientRefundableFee());
    for (const nonce of nonces) chain.queue.usedNonces.add(nonce);
    return { result: callSucceeded(value), success: { cost, events, value } };
  } catch (error) {
    if (!isCallFailure(error)) throw error;
    return failed(failures.invokeHostFunctionTrapped());
  }
}

function restore(chain: ChainState, keys: xdr.LedgerKey[], budget: bigint): Outcome {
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

function changeTrust(chain: ChainState, request: TrustRequest, account: LedgerAccount): Outcome {
  const { source, asset, isRemoval } = request;
  const results = xdr.ChangeTrustResult;
  const token = chain.contracts
    .filter((contract) => contract instanceof Token)
    .find((each) => each.asset === asset);
  if (!token) return { result: trustResult(results.changeTrustNoIssuer()) };

  const exists = !token.holdings.withoutTrustline.has(source);
  if (isRemoval && (!exists || token.balance(source) > 0n)) {
    return { result: trustResult(results.changeTrustInvalidLimit()) };
  }
  if (!exists && account.balance - chain.queue.inclusionFee < MINIMUM_BALANCE + BASE_RESERVE) {
    return { result: trustResult(results.changeTrustLowReserve()) };
  }
  token.setTrustline(source, !isRemoval);
  return { result: trustResult(results.changeTrustSuccess()), success: { cost: 0n, events: [] } };
}
