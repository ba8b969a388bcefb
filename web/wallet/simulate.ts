import {
  Account,
  Contract,
  nativeToScVal,
  scValToNative,
  StrKey,
  type Transaction,
  TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk/base";
import { Api, Server } from "@stellar/stellar-sdk/rpc";
import { config } from "../app/config.ts";
import type { Argument, Invocation } from "./contract.ts";
import { WalletError } from "./error.ts";
import { contractRefusal } from "./explain.ts";

/** A bid, in stroops: the network takes only what its load requires. */
const INCLUSION_FEE = "10000";
const NOBODY = StrKey.encodeEd25519PublicKey(new Uint8Array(32));

export const node = new Server(new URL(config.rpcPath, location.href).href, { allowHttp: true });

export function unreachable(): never {
  throw new WalletError("network", "The Stellar network cannot be reached. Try again in a moment.");
}

/** `expiresAt` is in Unix seconds, and 0 is never. */
export function draft(source: Account, expiresAt: number): TransactionBuilder {
  return new TransactionBuilder(source, {
    fee: INCLUSION_FEE,
    networkPassphrase: config.network.passphrase,
    timebounds: { minTime: 0, maxTime: expiresAt },
  });
}

export function operationOf({ contract, method, args }: Invocation): xdr.Operation {
  const id = contract === "token" ? config.tokenId : config.contractId;
  return new Contract(id ?? "").call(method, ...args.map(encode));
}

export async function simulate(
  transaction: Transaction,
): Promise<Api.SimulateTransactionSuccessResponse> {
  const simulation = await node.simulateTransaction(transaction).catch(unreachable);
  if (Api.isSimulationError(simulation)) throw contractRefusal(simulation.error, config.tokenId);
  return simulation;
}

export async function read(invocation: Invocation): Promise<unknown> {
  const transaction = draft(new Account(NOBODY, "0"), 0).addOperation(operationOf(invocation));
  const { result } = await simulate(transaction.build());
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
