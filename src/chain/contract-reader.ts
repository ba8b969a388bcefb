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
import { type Failure, Simulation } from "./simulation.ts";
import { contractErrorCode } from "./transactions/host-error.ts";
import { contractDataKey, ledgerEntry } from "./transactions/ledger-entries.ts";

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

const resultSchema = z.object({
  latestLedger: z.int32(),
  results: z.tuple([z.object({ xdr: z.string() })]),
});

type Result = z.infer<typeof resultSchema>;

/** How a contract says that it has nothing under an id, and where it would keep it if it had. */
interface Lookup {
  notFoundCode: number;
  /** The names of its persistent entries, whose keys are `[name, id]`. */
  entries: string[];
}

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
    return readingOf(name, await this.#simulation(name, args, signal).run());
  }

  /** Calls a getter. Undefined only if the ledger agrees with it that there is nothing to find. */
  async find(
    name: string,
    id: xdr.ScVal,
    { notFoundCode, entries }: Lookup,
    signal?: AbortSignal,
  ): Promise<Reading | undefined> {
    const simulation = this.#simulation(name, [id], signal);
    const outcome = await simulation.run();
    if (!("error" in outcome) || contractErrorCode(outcome.error) !== notFoundCode) {
      return readingOf(name, outcome);
    }
    const keys = entries.map((entry) =>
      contractDataKey(
        this.#contract.contractId(),
        xdr.ScVal.scvVec([xdr.ScVal.scvSymbol(entry), id]),
      ),
    );
    if (!(await ledgerEntry(this.#rpc, keys, signal))) return undefined;
    return readingOf(name, await simulation.runPast(outcome));
  }

  /** The error that the call would end in, such as `Error(Contract, #3)`, if it would fail. */
  async failureOf(
    name: string,
    args: xdr.ScVal[],
    signal?: AbortSignal,
  ): Promise<string | undefined> {
    const outcome = await this.#simulation(name, args, signal).run();
    return "error" in outcome ? outcome.error : undefined;
  }

  #simulation(name: string, args: xdr.ScVal[], signal?: AbortSignal): Simulation<Result> {
    const transaction = new TransactionBuilder(new Account(NOBODY, "0"), {
      fee: BASE_FEE,
      networkPassphrase: this.#passphrase,
    })
      .addOperation(this.#contract.call(name, ...args))
      .setTimeout(0)
      .build()
      .toEnvelope()
      .toXdr("base64");
    return new Simulation(this.#rpc, transaction, resultSchema, signal);
  }
}

function readingOf(name: string, outcome: Failure | Result): Reading {
  if ("error" in outcome) throw new Error(`The contract's ${name} failed: ${outcome.error}.`);
  return { value: decodeScVal(outcome.results[0].xdr), ledger: outcome.latestLedger };
}
