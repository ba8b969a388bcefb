import { StrKey, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import { unixSeconds } from "../../platform/clock.ts";
import { positionOf } from "./event-id.ts";
import type { RpcEvent } from "./history.ts";
import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { parseParams } from "./rpc-error.ts";
import { blankReceipt } from "./transactions/receipts.ts";

const transactionRequest = z.object({ hash: z.hex().length(64).toLowerCase() });

export function getTransaction(chain: LocalChain, range: LedgerRange, params: unknown): object {
  const { hash } = parseParams(transactionRequest, params);
  const transaction = chain.history.transaction(hash);
  if (!transaction || transaction.ledger > range.latestLedger) {
    return { status: "NOT_FOUND", txHash: hash, ...range };
  }
  const operations = transaction.successful ? eventsByOperation(transaction.events) : [];
  const { envelope, result, returnValue } =
    transaction.receipt?.() ?? blankReceipt(chain.passphrase, transaction.successful);
  return {
    status: transaction.successful ? "SUCCESS" : "FAILED",
    txHash: hash,
    ...range,
    ledger: transaction.ledger,
    createdAt: String(unixSeconds(chain.history.closeTime(transaction.ledger))),
    applicationOrder: transaction.applicationOrder,
    feeBump: false,
    envelopeXdr: envelope.toXdr("base64"),
    resultXdr: result.toXdr("base64"),
    resultMetaXdr: transactionMeta(operations, returnValue).toXdr("base64"),
    events: {
      transactionEventsXdr: [],
      contractEventsXdr: operations.map((events) => events.map((event) => event.toXdr("base64"))),
    },
  };
}

/** The position that saved fee events have: they follow a transaction and belong to no operation. */
const AFTER_OPERATIONS = 4095;

function eventsByOperation(events: RpcEvent[]): xdr.ContractEvent[][] {
  const operations: (xdr.ContractEvent[] | undefined)[] = [[]];
  for (const event of events) {
    const { transaction, operation } = positionOf(event.id);
    if (transaction === 0 || operation === AFTER_OPERATIONS) continue;
    (operations[operation] ??= []).push(contractEvent(event));
  }
  return Array.from(operations, (emitted) => emitted ?? []);
}

export function contractEvent(
  event: Pick<RpcEvent, "type" | "contractId" | "topic" | "value">,
): xdr.ContractEvent {
  const { type, contractId, topic = [], value } = event;
  const decode = (encoded: string) => xdr.ScVal.fromXdr(encoded, "base64");
  return new xdr.ContractEvent({
    ext: xdr.ExtensionPoint.v0(),
    contractId: contractId ? new xdr.ContractId(StrKey.decodeContract(contractId)) : null,
    type: type === "system" ? xdr.ContractEventType.system : xdr.ContractEventType.contract,
    body: xdr.ContractEventBody.v0(
      new xdr.ContractEventV0({ topics: topic.map(decode), data: decode(value) }),
    ),
  });
}

function transactionMeta(
  operations: xdr.ContractEvent[][],
  returnValue?: xdr.ScVal,
): xdr.TransactionMeta {
  const ext = xdr.ExtensionPoint.v0();
  return xdr.TransactionMeta.v4(
    new xdr.TransactionMetaV4({
      ext,
      txChangesBefore: [],
      operations: operations.map((events) => new xdr.OperationMetaV2({ ext, changes: [], events })),
      txChangesAfter: [],
      sorobanMeta: returnValue
        ? new xdr.SorobanTransactionMetaV2({ ext: xdr.SorobanTransactionMetaExt.v0(), returnValue })
        : null,
      events: [],
      diagnosticEvents: [],
    }),
  );
}
