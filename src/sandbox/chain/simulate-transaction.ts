import { SorobanDataBuilder, Transaction, TransactionBuilder, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import { ContractError, type EmittedEvent, type Invocation } from "./contract.ts";
import { contractEvent } from "./get-transaction.ts";
import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { parseParams } from "./rpc-error.ts";
import { checkConsent, entryToSign } from "./transactions/authorization.ts";
import { type CallFailure, execute, isCallFailure } from "./transactions/execute.ts";
import { quotedResourceFee } from "./transactions/fees.ts";
import { type CallRequest, requestOf } from "./transactions/request.ts";

const simulationRequest = z.object({ transaction: z.string() });

/** A call that fails is still a successful RPC call, with the reason in `error`. */
export function simulateTransaction(
  chain: LocalChain,
  range: LedgerRange,
  params: unknown,
): object {
  const { transaction } = parseParams(simulationRequest, params);
  return { ...simulate(chain, transaction), latestLedger: range.latestLedger };
}

function simulate(chain: LocalChain, envelope: string): object {
  if (!xdr.TransactionEnvelope.validateXdr(envelope, "base64")) {
    return { error: "Could not unmarshal transaction" };
  }
  const sent = TransactionBuilder.fromXdr(envelope, chain.passphrase);
  const request = requestOf(sent instanceof Transaction ? sent : sent.innerTransaction);
  if (!request || request.kind === "trust")
    return { error: "Transaction must contain exactly one contract call" };
  if (request.kind === "restore") return quote([], request.keys);
  try {
    return call(chain, request);
  } catch (error) {
    if (!isCallFailure(error)) throw error;
    return { error: report(error, request.invocation) };
  }
}

/** Consent is recorded for a call that brings no entries, and enforced for one that does. */
function call(chain: LocalChain, request: CallRequest): object {
  const { value, authorizers, footprint, events, rollBack } = execute(chain, request.invocation);
  rollBack();
  const enforcing = request.auth.length > 0;
  if (enforcing) checkConsent(chain, request, authorizers);
  const auth = enforcing ? request.auth : authorizers.map((each) => entryToSign(request, each));

  const keys = (written: boolean) =>
    footprint.filter((access) => access.written === written).map(({ key }) => key());
  const archived = chain.storage.archivedIn(footprint);
  return {
    ...quote(keys(false), keys(true), chain.queue.rent),
    events: events.map((emitted) => diagnosticEvent(emitted).toXdr("base64")),
    results: [{ auth: auth.map((entry) => entry.toXdr("base64")), xdr: value.toXdr("base64") }],
    ...(archived.length > 0 && { restorePreamble: quote([], archived) }),
  };
}

function diagnosticEvent(emitted: EmittedEvent): xdr.DiagnosticEvent {
  const event = contractEvent({ type: "contract", ...emitted });
  return new xdr.DiagnosticEvent({ inSuccessfulContractCall: true, event });
}

function quote(readOnly: xdr.LedgerKey[], readWrite: xdr.LedgerKey[], rent = 0n): object {
  const fee = quotedResourceFee(readOnly.length + readWrite.length) + rent;
  const data = new SorobanDataBuilder().setFootprint(readOnly, readWrite).setResourceFee(fee);
  return { transactionData: data.build().toXdr("base64"), minResourceFee: String(fee) };
}

/** The outcome, then a log that leads back to the contract in which the error arose. */
function report(failure: CallFailure, { contractId, name }: Invocation): string {
  const line = (contract: string, detail: string) =>
    `[Diagnostic Event] contract:${contract}, topics:[error, ${failure.message}], ` +
    `data:${JSON.stringify(detail)}`;
  const isRefusal = failure instanceof ContractError;
  const lines = [line(contractId, isRefusal ? `${name} failed` : failure.detail)];
  if (isRefusal && failure.raisedBy && failure.raisedBy !== contractId) {
    lines.push(line(failure.raisedBy, "contract call failed"));
  }
  const log = lines.map((text, index) => `   ${index}: ${text}\n`).join("");
  return `HostError: ${failure.message}\n\nEvent log (newest first):\n${log}`;
}
