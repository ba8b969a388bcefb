import { Address, SorobanDataBuilder, Transaction, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import { ContractError } from "./contract.ts";
import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { parseParams } from "./rpc-error.ts";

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
  const [operation, ...others] = new Transaction(envelope, chain.passphrase).operations;
  if (
    others.length > 0 ||
    operation?.type !== "invokeHostFunction" ||
    operation.func.type !== "hostFunctionTypeInvokeContract"
  ) {
    return { error: "Transaction must contain exactly one contract call" };
  }
  return call(chain, operation.func.invokeContract);
}

function call(chain: LocalChain, invocation: xdr.InvokeContractArgs): object {
  const contract = chain.contract(Address.fromScAddress(invocation.contractAddress).toString());
  if (!contract) {
    return hostError("Error(Storage, MissingValue)", "no contract instance at this address");
  }
  const name = invocation.functionName.toString();
  const read = Object.hasOwn(contract.reads, name) ? contract.reads[name] : undefined;
  if (!read) return hostError("Error(WasmVm, MissingValue)", `no contract function ${name}`);
  if (read.length !== invocation.args.length) {
    return hostError("Error(WasmVm, UnexpectedSize)", `wrong number of arguments for ${name}`);
  }
  try {
    return {
      transactionData: new SorobanDataBuilder().build().toXdr("base64"),
      minResourceFee: "0",
      events: [],
      results: [{ auth: [], xdr: read(...invocation.args).toXdr("base64") }],
    };
  } catch (error) {
    // Any other exception is what a panic is to a real contract: a trap.
    return error instanceof ContractError
      ? hostError(error.message, `${name} failed`)
      : hostError("Error(WasmVm, InvalidAction)", String(error));
  }
}

function hostError(error: string, detail: string): object {
  const diagnostic = `[Diagnostic Event] topics:[error, ${error}], data:${JSON.stringify(detail)}`;
  return { error: `HostError: ${error}\n\nEvent log (newest first):\n   0: ${diagnostic}\n` };
}
