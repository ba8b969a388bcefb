import {
  Address,
  Asset,
  extractBaseAddress,
  type Transaction,
  type xdr,
} from "@stellar/stellar-sdk";
import type { Invocation } from "../contract.ts";

export interface CallRequest {
  kind: "call";
  source: string;
  invocation: Invocation;
  /** The invocation as it was sent, which is what an authorization entry must name. */
  encoded: xdr.InvokeContractArgs;
  auth: xdr.SorobanAuthorizationEntry[];
}

export interface TrustRequest {
  kind: "trust";
  source: string;
  /** `CODE:ISSUER`. */
  asset: string;
  /** A limit of zero removes the trustline. Any other is taken as no limit. */
  isRemoval: boolean;
}

export type Request = CallRequest | TrustRequest | { kind: "restore"; keys: xdr.LedgerKey[] };

/** Undefined unless the transaction is one contract call, restore or change of trust: all that runs here. */
export function requestOf(transaction: Transaction): Request | undefined {
  const [operation, ...others] = transaction.operations;
  const source = extractBaseAddress(transaction.source);
  if (!operation || others.length > 0) return undefined;
  if (extractBaseAddress(operation.source ?? source) !== source) return undefined;
  if (operation.type === "changeTrust" && operation.line instanceof Asset) {
    const isRemoval = Number(operation.limit) === 0;
    return { kind: "trust", source, asset: operation.line.toString(), isRemoval };
  }
  if (operation.type === "restoreFootprint") {
    const keys = sorobanDataOf(transaction)?.resources.footprint.readWrite ?? [];
    return { kind: "restore", keys };
  }
  if (operation.type !== "invokeHostFunction") return undefined;
  if (operation.func.type !== "hostFunctionTypeInvokeContract") return undefined;

  const encoded = operation.func.invokeContract;
  const invocation = {
    contractId: Address.fromScAddress(encoded.contractAddress).toString(),
    name: encoded.functionName.toString(),
    args: encoded.args,
  };
  return { kind: "call", source, invocation, encoded, auth: operation.auth ?? [] };
}

export function sorobanDataOf(transaction: Transaction): xdr.SorobanTransactionData | undefined {
  const envelope = transaction.toEnvelope();
  if (envelope.type !== "envelopeTypeTx") return undefined;
  const { ext } = envelope.value.tx;
  return ext.type === "sorobanData" ? ext.value : undefined;
}
