import { extractBaseAddress, type Transaction, type xdr } from "@stellar/stellar-sdk";
import type { ChainState } from "../state.ts";
import { admit } from "./admission.ts";
import { apply, hashOf, type OpenTransaction } from "./apply.ts";
import { BASE_INCLUSION_FEE } from "./fees.ts";

export type Verdict =
  | { status: "PENDING" | "DUPLICATE" | "TRY_AGAIN_LATER" }
  | { status: "ERROR"; refusal: xdr.TransactionResultResult };

/** Signed transactions that wait for a ledger. As on Stellar, an account can have only one. */
export class TransactionQueue {
  /** The lowest bid that gets into a ledger, in stroops. Raise it to play a surge. */
  inclusionFee = BASE_INCLUSION_FEE;
  /** What each call pays besides, in stroops. Raise it to play the renewal of a contract's rent. */
  rent = 0n;
  /** Of the signed authorization entries that have been used, so that none works twice. */
  readonly usedNonces = new Set<string>();
  readonly #chain: ChainState;
  readonly #waiting = new Map<string, Transaction>();

  constructor(chain: ChainState) {
    this.#chain = chain;
  }

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  /** What a node would answer, without taking the transaction. */
  judge(transaction: Transaction): Verdict {
    const waiting = this.#waiting.get(extractBaseAddress(transaction.source));
    if (waiting) {
      return { status: hashOf(waiting) === hashOf(transaction) ? "DUPLICATE" : "TRY_AGAIN_LATER" };
    }
    const admitted = admit(this.#chain, transaction, this.#chain.clock());
    return "refusal" in admitted ? { status: "ERROR", ...admitted } : { status: "PENDING" };
  }

  add(transaction: Transaction): void {
    this.#waiting.set(extractBaseAddress(transaction.source), transaction);
  }

  /** One that has expired or been outbid since it was sent is dropped without a trace. */
  applyAll(at: Date): OpenTransaction[] {
    const waiting = [...this.#waiting.values()];
    this.#waiting.clear();
    return waiting.flatMap((transaction) => {
      const admitted = admit(this.#chain, transaction, at);
      return "refusal" in admitted ? [] : [apply(this.#chain, admitted)];
    });
  }
}
