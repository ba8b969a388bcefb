import {
  Account,
  Contract,
  nativeToScVal,
  scValToNative,
  StrKey,
  TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk/base";
import { Api, parseRawSimulation } from "@stellar/stellar-sdk/rpc";
import { config } from "../app/config.ts";
import type { Argument, Invocation } from "./call.ts";
import { contractRefusal } from "./explain.ts";
import { rpc } from "./relay.ts";

/** A bid, in stroops: the network takes only what its load requires. */
export const INCLUSION_FEE = 10_000n;
const NOBODY = StrKey.encodeEd25519PublicKey(new Uint8Array(32));

/** `expiresAt` is in Unix seconds, and 0 is never. */
export function draft(source: Account, expiresAt = 0): TransactionBuilder {
  return new TransactionBuilder(source, {
    fee: String(INCLUSION_FEE),
    networkPassphrase: config.network.passphrase,
    timebounds: { minTime: 0, maxTime: expiresAt },
  });
}

export function operationOf({ contract, method, args }: Invocation): xdr.Operation {
  const id = contract === "token" ? config.tokenId : config.contractId;
  return new Contract(id ?? "").call(method, ...args.map(encode));
}

export async function simulate(
  operation: xdr.Operation,
  source = NOBODY,
): Promise<Api.SimulateTransactionSuccessResponse> {
  const transaction = draft(new Account(source, "0")).addOperation(operation).build().toXdr();
  const simulation = parseRawSimulation(await rpc("simulateTransaction", { transaction }));
  if (Api.isSimulationError(simulation)) throw contractRefusal(simulation.error, config.tokenId);
  return simulation;
}

export async function read(invocation: Invocation): Promise<unknown> {
  const { result } = await simulate(operationOf(invocation));
  return result && scValToNative(result.retval);
}

function encode(argument: Argument): xdr.ScVal {
  if ("vec" in argument) return xdr.ScVal.scvVec(argument.vec.map(encode));
  if ("struct" in argument) {
    const fields = Object.entries(argument.struct).sort(([a], [b]) => (a < b ? -1 : 1));
    return xdr.ScVal.scvMap(
      fields.map(
        ([name, value]) =>
          new xdr.ScMapEntry({ key: xdr.ScVal.scvSymbol(name), val: encode(value) }),
      ),
    );
  }
  const [type, value] = Object.entries(argument)[0] as ["string", unknown];
  return nativeToScVal(value, { type });
}
