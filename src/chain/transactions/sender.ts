import {
  Account,
  BASE_FEE,
  Contract,
  Keypair,
  Operation,
  StrKey,
  TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk/base";
import { z } from "zod";
import { type Clock, later, MINUTE, SECOND, unixSeconds } from "../../platform/clock.ts";
import { ledgerHead } from "../ledger-head.ts";
import type { Rpc } from "../rpc.ts";
import { Simulation } from "../simulation.ts";
import { encoded } from "./encoded.ts";
import { contractErrorCode } from "./host-error.ts";
import { type AccountState, accountState } from "./ledger-entries.ts";
import type { ContractCall } from "./records.ts";
import type { SignedTransaction } from "./submission.ts";

export interface SenderOptions {
  rpc: Rpc;
  clock: Clock;
  passphrase: string;
  secretKey: string;
  /** The most that one transaction may cost, in stroops. */
  maxFee: bigint;
  /** How long a transaction may wait for a ledger, and so how long a lost one stays in doubt. */
  validForMs?: number;
}

export type Preparation =
  | { status: "ready"; transaction: SignedTransaction }
  /** The call needs archived entries. This transaction restores them; then prepare the call again. */
  | { status: "restore-first"; transaction: SignedTransaction }
  /** The call would fail. `code` is there if a contract chose to refuse it. */
  | { status: "refused"; error: string; code?: number; ledger: number }
  | { status: "too-expensive"; fee: bigint }
  | { status: "unfunded"; fee: bigint; spendable: bigint };

const LOWEST_BID = BigInt(BASE_FEE);
/** A transaction's fee is a 32-bit number. */
const HIGHEST_FEE = 2n ** 32n - 1n;

const resources = z.object({ transactionData: encoded(xdr.SorobanTransactionData) });

const quoteSchema = resources.extend({
  latestLedger: z.int32(),
  restorePreamble: resources.optional(),
});

const stroops = z.string().regex(/^\d+$/).transform(BigInt);

const feeStatsSchema = z.object({ sorobanInclusionFee: z.object({ p10: stroops, p90: stroops }) });

/**
 * Signs contract calls for one account, which pays their fees and consents to nothing: no
 * authorization entry is ever attached, so no contract can spend from it. The network takes one
 * transaction per account at a time, so settle each with `lookUp` before preparing the next.
 */
export class TransactionSender {
  readonly address: string;
  readonly #key: Keypair;
  readonly #options: Required<Omit<SenderOptions, "secretKey">>;

  constructor({ secretKey, validForMs = MINUTE, ...options }: SenderOptions) {
    if (!StrKey.isValidEd25519SecretSeed(secretKey)) {
      throw new Error(
        "The secret key is not a Stellar secret key: 56 characters, starting with S.",
      );
    }
    if (options.maxFee < LOWEST_BID || options.maxFee > HIGHEST_FEE) {
      throw new RangeError(`The fee cap must be ${LOWEST_BID} to ${HIGHEST_FEE} stroops.`);
    }
    options.rpc.requireNetwork(options.passphrase);
    this.#key = Keypair.fromSecret(secretKey);
    this.#options = { ...options, validForMs };
    this.address = this.#key.publicKey();
  }

  account(signal?: AbortSignal): Promise<AccountState | undefined> {
    return accountState(this.#options.rpc, this.address, signal);
  }

  /** Simulates, prices and signs. Nothing is sent. */
  async prepare(call: ContractCall, signal?: AbortSignal): Promise<Preparation> {
    const operation = new Contract(call.contractId).call(call.name, ...call.args);
    const draft = this.#draft(operation, 0n, LOWEST_BID).setTimeout(0).build().toXdr();
    // Any refusal may come of an entry that the node could not read.
    const simulation = await new Simulation(this.#options.rpc, draft, quoteSchema, signal).run(
      () => true,
    );
    if ("error" in simulation) {
      const { error, latestLedger: ledger } = simulation;
      return { status: "refused", error, code: contractErrorCode(error), ledger };
    }
    const { transactionData, restorePreamble } = simulation;
    if (!restorePreamble) return this.#sign("ready", operation, transactionData, signal);
    const restore = Operation.restoreFootprint({});
    return this.#sign("restore-first", restore, restorePreamble.transactionData, signal);
  }

  async #sign(
    status: "ready" | "restore-first",
    operation: xdr.Operation,
    sorobanData: xdr.SorobanTransactionData,
    signal?: AbortSignal,
  ): Promise<Preparation> {
    const { rpc, clock, maxFee, validForMs } = this.#options;
    const [account, head, { sorobanInclusionFee: recent }] = await Promise.all([
      this.account(signal),
      ledgerHead(rpc, signal),
      rpc.ask("getFeeStats", undefined, (result) => feeStatsSchema.parse(result), signal),
    ]);

    // The network charges the going rate, not the bid, so room for a rising rate costs nothing.
    const { resourceFee } = sorobanData;
    const lowestFee = resourceFee + max(recent.p10, LOWEST_BID);
    if (lowestFee > maxFee) return { status: "too-expensive", fee: lowestFee };
    const fee = min(resourceFee + 2n * max(recent.p90, LOWEST_BID), maxFee);
    if (!account || account.spendable < fee) {
      return { status: "unfunded", fee, spendable: account?.spendable ?? 0n };
    }

    // Counted from the later time, so that neither a slow clock nor a lagging node dooms it.
    const now = clock();
    const maxTime = unixSeconds(later(now > head.closedAt ? now : head.closedAt, validForMs));
    const signed = this.#draft(operation, account.sequence, fee - resourceFee)
      .setSorobanData(sorobanData)
      .setTimebounds(0, maxTime)
      .build();
    signed.sign(this.#key);
    const transaction = {
      hash: Buffer.from(signed.hash()).toString("hex"),
      envelope: signed.toXdr(),
      maxFee: fee,
      afterLedger: head.ledger,
      expiresAt: new Date(maxTime * SECOND),
    };
    return { status, transaction };
  }

  #draft(operation: xdr.Operation, sequence: bigint, bid: bigint): TransactionBuilder {
    const options = { fee: String(bid), networkPassphrase: this.#options.passphrase };
    const source = new Account(this.address, String(sequence));
    return new TransactionBuilder(source, options).addOperation(operation);
  }
}

const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
