import {
  Account,
  BASE_FEE,
  Contract,
  hash,
  StrKey,
  TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk";
import type { Invocation } from "../contract.ts";
import type { Receipt } from "../history.ts";

const NOBODY = StrKey.encodeEd25519PublicKey(new Uint8Array(32));

export function transactionResult(
  result: xdr.TransactionResultResult,
  feeCharged = 0n,
): xdr.TransactionResult {
  return new xdr.TransactionResult({ feeCharged, result, ext: xdr.TransactionResultExt.v0() });
}

export function callSucceeded(value: xdr.ScVal): xdr.OperationResult {
  return callResult(xdr.InvokeHostFunctionResult.invokeHostFunctionSuccess(hash(value.toXdr())));
}

export function callResult(result: xdr.InvokeHostFunctionResult): xdr.OperationResult {
  return xdr.OperationResult.opInner(xdr.OperationResultTr.invokeHostFunction(result));
}

export function restoreResult(result: xdr.RestoreFootprintResult): xdr.OperationResult {
  return xdr.OperationResult.opInner(xdr.OperationResultTr.restoreFootprint(result));
}

export function trustResult(result: xdr.ChangeTrustResult): xdr.OperationResult {
  return xdr.OperationResult.opInner(xdr.OperationResultTr.changeTrust(result));
}

/** For a call that was made directly: the envelope that a wallet would have sent, unsigned. */
export function unsignedReceipt(
  passphrase: string,
  call: { source?: string; invocation: Invocation; value?: xdr.ScVal },
): Receipt {
  const { source = NOBODY, invocation, value = xdr.ScVal.scvVoid() } = call;
  const { contractId, name, args } = invocation;
  const payer = StrKey.isValidEd25519PublicKey(source) ? source : NOBODY;
  const operation = new Contract(contractId).call(name, ...args);
  return {
    envelope: builder(passphrase, payer).addOperation(operation).build().toEnvelope(),
    result: transactionResult(xdr.TransactionResultResult.txSuccess([callSucceeded(value)])),
    returnValue: value,
  };
}

/** For a transaction that is known by its events alone, since clients insist on an envelope. */
export function blankReceipt(passphrase: string, successful: boolean): Receipt {
  const results = xdr.TransactionResultResult;
  return {
    envelope: builder(passphrase, NOBODY).build().toEnvelope(),
    result: transactionResult(successful ? results.txSuccess([]) : results.txFailed([])),
  };
}

function builder(networkPassphrase: string, source: string): TransactionBuilder {
  const options = { fee: BASE_FEE, networkPassphrase };
  return new TransactionBuilder(new Account(source, "0"), options).setTimeout(0);
}
