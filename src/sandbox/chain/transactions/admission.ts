import { extractBaseAddress, Keypair, type Transaction, xdr } from "@stellar/stellar-sdk";
import { unixSeconds } from "../../../platform/clock.ts";
import type { ChainState } from "../state.ts";
import { type LedgerAccount, MINIMUM_BALANCE } from "./accounts.ts";
import { resourceFee } from "./fees.ts";
import { type Request, requestOf, sorobanDataOf } from "./request.ts";

/** A transaction that may go into a ledger. */
export interface Admitted {
  transaction: Transaction;
  request: Request;
  account: LedgerAccount;
  /** The part of its fee that it declared for resources. The rest is its bid. */
  resourceBudget: bigint;
}

const refusals = xdr.TransactionResultResult;

/** Stellar Core's checks, which a transaction must pass when it is sent and again in its ledger. */
export function admit(
  chain: ChainState,
  transaction: Transaction,
  at: Date,
): Admitted | { refusal: xdr.TransactionResultResult } {
  if (transaction.operations.length === 0) return { refusal: refusals.txMissingOperation() };
  const request = requestOf(transaction);
  if (!request) return { refusal: refusals.txNotSupported() };
  const isClassic = request.kind === "trust";
  const data = sorobanDataOf(transaction);
  if (isClassic !== (data === undefined)) return { refusal: refusals.txMalformed() };

  const fee = BigInt(transaction.fee);
  const resourceBudget = data?.resourceFee ?? 0n;
  const isBudgeted = resourceBudget >= resourceFee(0) && resourceBudget <= fee;
  if (!isClassic && (!isBudgeted || transaction.memo.type !== "none")) {
    return { refusal: refusals.txSorobanInvalid() };
  }
  const untimely = outOfBounds(transaction, unixSeconds(at), chain.openLedger);
  if (untimely) return { refusal: untimely };
  if (fee - resourceBudget < chain.queue.inclusionFee) {
    return { refusal: refusals.txInsufficientFee() };
  }

  const source = extractBaseAddress(transaction.source);
  const account = chain.accounts.get(source);
  if (!account) return { refusal: refusals.txNoAccount() };
  if (BigInt(transaction.sequence) !== account.sequence + 1n)
    return { refusal: refusals.txBadSeq() };
  const { master = 1, medium = 0 } = chain.thresholds.get(source) ?? {};
  const hasWeight = master >= Math.max(1, medium);
  if (!hasWeight || !isSignedBy(transaction, source)) return { refusal: refusals.txBadAuth() };
  if (account.balance - MINIMUM_BALANCE < fee) return { refusal: refusals.txInsufficientBalance() };
  if (transaction.signatures.length > 1) return { refusal: refusals.txBadAuthExtra() };
  return { transaction, request, account, resourceBudget };
}

/** An upper bound of zero is no bound. */
function outOfBounds(
  { timeBounds, ledgerBounds }: Transaction,
  seconds: number,
  ledger: number,
): xdr.TransactionResultResult | undefined {
  if (seconds < Number(timeBounds?.minTime ?? 0) || ledger < (ledgerBounds?.minLedger ?? 0)) {
    return refusals.txTooEarly();
  }
  const maxTime = Number(timeBounds?.maxTime ?? 0);
  const maxLedger = ledgerBounds?.maxLedger ?? 0;
  const isLate = (maxTime > 0 && seconds > maxTime) || (maxLedger > 0 && ledger >= maxLedger);
  return isLate ? refusals.txTooLate() : undefined;
}

/** The hash covers the passphrase, so a signature made for another network fails here. */
function isSignedBy(transaction: Transaction, source: string): boolean {
  const key = Keypair.fromPublicKey(source);
  return transaction.signatures.some(({ signature }) => key.verify(transaction.hash(), signature));
}
