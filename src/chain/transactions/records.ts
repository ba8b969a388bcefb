import { Address, xdr } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import type { Rpc } from "../rpc.ts";
import { encoded } from "./encoded.ts";

export interface ContractCall {
  contractId: string;
  name: string;
  args: xdr.ScVal[];
}

const closeTime = z.coerce.number().int();

const range = {
  latestLedger: z.int32(),
  latestLedgerCloseTime: closeTime,
  oldestLedger: z.int32(),
  oldestLedgerCloseTime: closeTime,
};

const recordSchema = z.discriminatedUnion("status", [
  z.object({ ...range, status: z.literal("NOT_FOUND") }),
  z.object({
    ...range,
    status: z.enum(["SUCCESS", "FAILED"]),
    ledger: z.int32(),
    envelopeXdr: encoded(xdr.TransactionEnvelope),
    resultXdr: encoded(xdr.TransactionResult),
  }),
]);

/** What one node knows of a transaction, and which ledgers it had when it answered. */
export function transactionRecord(
  rpc: Rpc,
  hash: string,
  signal?: AbortSignal,
): Promise<z.infer<typeof recordSchema>> {
  return rpc.askCurrent("getTransaction", { hash }, recordSchema, signal);
}

/** The call that a transaction made, whoever paid its fee. Undefined if it called no contract. */
export function callIn(envelope: xdr.TransactionEnvelope): ContractCall | undefined {
  const { tx } =
    envelope.type === "envelopeTypeTxFeeBump" ? envelope.value.tx.innerTx.value : envelope.value;
  const body = tx.operations[0]?.body;
  if (body?.type !== "invokeHostFunction") return undefined;
  const { hostFunction } = body.value;
  if (hostFunction.type !== "hostFunctionTypeInvokeContract") return undefined;
  const { contractAddress, functionName, args } = hostFunction.value;
  const contractId = Address.fromScAddress(contractAddress).toString();
  return { contractId, name: functionName.toString(), args };
}
