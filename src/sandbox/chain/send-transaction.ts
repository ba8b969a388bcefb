import { Transaction, TransactionBuilder, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import type { Faults } from "./faults.ts";
import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { INVALID_PARAMS, parseParams, RpcError } from "./rpc-error.ts";
import type { Verdict } from "./transactions/queue.ts";
import { transactionResult } from "./transactions/receipts.ts";

const sendRequest = z.object({ transaction: z.string() });

interface Node {
  chain: LocalChain;
  faults: Faults;
  range: LedgerRange;
}

export function sendTransaction(node: Node, params: unknown): object {
  const envelope = parseParams(sendRequest, params).transaction;
  if (!xdr.TransactionEnvelope.validateXdr(envelope, "base64")) {
    throw new RpcError(INVALID_PARAMS, "invalid_xdr");
  }
  const transaction = TransactionBuilder.fromXdr(envelope, node.chain.passphrase);
  const verdict: Verdict =
    transaction instanceof Transaction
      ? offer(node, transaction)
      : { status: "ERROR", refusal: xdr.TransactionResultResult.txNotSupported() };
  return {
    status: verdict.status,
    hash: Buffer.from(transaction.hash()).toString("hex"),
    latestLedger: node.range.latestLedger,
    latestLedgerCloseTime: node.range.latestLedgerCloseTime,
    ...(verdict.status === "ERROR" && {
      errorResultXdr: transactionResult(verdict.refusal).toXdr("base64"),
    }),
  };
}

function offer({ chain, faults }: Node, transaction: Transaction): Verdict {
  if (faults.busySends > 0) {
    faults.busySends -= 1;
    return { status: "TRY_AGAIN_LATER" };
  }
  const verdict = chain.queue.judge(transaction);
  if (verdict.status !== "PENDING") return verdict;
  if (faults.droppedSends > 0) faults.droppedSends -= 1;
  else chain.queue.add(transaction);
  if (chain.closeOnSend) chain.closeLedger();
  return verdict;
}
