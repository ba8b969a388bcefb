import {
  Account,
  BASE_FEE,
  Contract,
  StrKey,
  TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk/base";
import { z } from "zod";
import type { Rpc } from "./rpc.ts";
import { decodeScVal, type ScValue } from "./sc-val.ts";
import { hostError } from "./transactions/host-error.ts";

export interface ContractReaderOptions {
  rpc: Rpc;
  contractId: string;
  passphrase: string;
}

export interface Reading {
  value: ScValue;
  ledger: number;
}

/** A simulation needs a source account, but not one that exists. */
const NOBODY = StrKey.encodeEd25519PublicKey(new Uint8Array(32));

const simulationSchema = z.union([
  z.object({ latestLedger: z.int32(), error: z.string() }),
  z.object({ latestLedger: z.int32(), results: z.tuple([z.object({ xdr: z.string() })]) }),
]);

type Simulation = z.infer<typeof simulationSchema>;

/** Reads one contract's state, by simulating calls. */
export class ContractReader {
  readonly #rpc: Rpc;
  readonly #contract: Contract;
  readonly #passphrase: string;

  constructor({ rpc, contractId, passphrase }: ContractReaderOptions) {
    rpc.requireNetwork(passphrase);
    this.#rpc = rpc;
    this.#contract = new Contract(contractId);
    this.#passphrase = passphrase;
  }

  async read(name: string, args: xdr.ScVal[], signal?: AbortSignal): Promise<Reading> {
    return readingOf(name, await this.#simulate(name, args, signal));
  }

  /** As `read`, but one of the contract's own error codes means that there is nothing to find. */
  async find(
    name: string,
    args: xdr.ScVal[],
    { notFoundCode, signal }: { notFoundCode: number; signal?: AbortSignal },
  ): Promise<Reading | undefined> {
    const simulation = await this.#simulate(name, args, signal);
    const notFound = `Error(Contract, #${notFoundCode})`;
    if ("error" in simulation && hostError(simulation.error) === notFound) return undefined;
    return readingOf(name, simulation);
  }

  /** The error that the call would end in, such as `Error(Contract, #3)`, if it would fail. */
  async failureOf(
    name: string,
    args: xdr.ScVal[],
    signal?: AbortSignal,
  ): Promise<string | undefined> {
    const simulation = await this.#simulate(name, args, signal);
    return "error" in simulation ? hostError(simulation.error) : undefined;
  }

  #simulate(name: string, args: xdr.ScVal[], signal?: AbortSignal): Promise<Simulation> {
    const transaction = new TransactionBuilder(new Account(NOBODY, "0"), {
      fee: BASE_FEE,
      networkPassphrase: this.#passphrase,
    })
      .addOperation(this.#contract.call(name, ...args))
      .setTimeout(0)
      .build()
      .toEnvelope()
      .toXdr("base64");
    return this.#rpc.askCurrent("simulateTransaction", { transaction }, simulationSchema, signal);
  }
}

function readingOf(name: string, simulation: Simulation): Reading {
  if ("error" in simulation) {
    throw new Error(`The contract's ${name} failed: ${hostError(simulation.error)}.`);
  }
  return { value: decodeScVal(simulation.results[0].xdr), ledger: simulation.latestLedger };
}
