import { StrKey } from "@stellar/stellar-sdk";

export const STROOPS_PER_XLM = 10_000_000n;

export const BASE_RESERVE = STROOPS_PER_XLM / 2n;

/** Two base reserves, which an account holds but cannot spend. */
export const MINIMUM_BALANCE = 2n * BASE_RESERVE;

export interface LedgerAccount {
  /** In stroops. */
  balance: bigint;
  sequence: bigint;
}

/** The accounts that can pay for a signed transaction. Each is signed for by its own key alone. */
export class Accounts {
  readonly #chain: { readonly latestLedger: number };
  readonly #accounts = new Map<string, LedgerAccount>();

  constructor(chain: { readonly latestLedger: number }) {
    this.#chain = chain;
  }

  get(address: string): LedgerAccount | undefined {
    return this.#accounts.get(address);
  }

  /** Creates the account or tops it up, by default with what Friendbot gives. */
  fund(address: string, stroops = 10_000n * STROOPS_PER_XLM): void {
    if (!StrKey.isValidEd25519PublicKey(address)) {
      throw new TypeError(`${address} is not an account address.`);
    }
    const account = this.get(address) ?? {
      balance: 0n,
      sequence: BigInt(this.#chain.latestLedger) << 32n,
    };
    account.balance += stroops;
    this.#accounts.set(address, account);
  }
}
