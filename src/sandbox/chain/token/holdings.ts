import { xdr } from "@stellar/stellar-sdk";
import { ContractError } from "../contract.ts";
import { address, struct } from "../sc-values.ts";
import type { ChainState } from "../state.ts";
import { Table } from "../storage.ts";

const CODES = { NegativeAmount: 8, Allowance: 9, Balance: 10, TrustlineMissing: 13 };

/** No entry can be made to live longer than this many ledgers, about 180 days. */
export const LONGEST_TTL = 3_110_400;

export interface Allowance {
  amount: bigint;
  liveUntilLedger: number;
}

/** A token's balances and allowances, under the rules of the Stellar asset contract. */
export class Holdings {
  /** Everyone else has a trustline, so that a made-up recipient can be paid. */
  readonly withoutTrustline = new Set<string>();
  readonly #chain: ChainState;
  readonly #contractId: string;
  readonly #balances: Table<string, bigint>;
  readonly #allowances: Table<string, Allowance>;

  constructor(chain: ChainState, contractId: string) {
    const place = { storage: chain.storage, contractId };
    this.#chain = chain;
    this.#contractId = contractId;
    this.#balances = new Table({ ...place, name: "Balance", keyParts: (key) => [address(key)] });
    this.#allowances = new Table({
      ...place,
      name: "Allowance",
      durability: xdr.ContractDataDurability.temporary,
      keyParts(key) {
        const [from = "", spender = ""] = key.split(" ");
        return [struct({ from: address(from), spender: address(spender) })];
      },
    });
  }

  balance(holder: string): bigint {
    if (this.withoutTrustline.has(holder)) throw this.#refusal("TrustlineMissing");
    return this.#balances.get(holder) ?? 0n;
  }

  /** Undefined once it has expired. */
  allowance(from: string, spender: string): Allowance | undefined {
    const allowance = this.#allowances.get(`${from} ${spender}`);
    return allowance && allowance.liveUntilLedger >= this.#chain.openLedger ? allowance : undefined;
  }

  approve(from: string, spender: string, allowance: Allowance): void {
    const { amount, liveUntilLedger } = allowance;
    const lifetime = liveUntilLedger - this.#chain.openLedger;
    this.#checkAmount(amount);
    if (lifetime >= LONGEST_TTL || (amount > 0n && lifetime < 0)) throw this.#refusal("Allowance");
    this.#allowances.set(`${from} ${spender}`, allowance);
  }

  spendAllowance(from: string, spender: string, amount: bigint): void {
    const allowance = this.allowance(from, spender);
    this.#checkAmount(amount);
    if (amount > (allowance?.amount ?? 0n)) throw this.#refusal("Allowance");
    if (!allowance) return;
    this.#allowances.set(`${from} ${spender}`, { ...allowance, amount: allowance.amount - amount });
  }

  move(from: string, to: string, amount: bigint): void {
    this.#checkAmount(amount);
    if (this.balance(from) < amount) throw this.#refusal("Balance");
    this.#balances.set(from, this.balance(from) - amount);
    this.credit(to, amount);
  }

  credit(to: string, amount: bigint): void {
    this.#checkAmount(amount);
    this.#balances.set(to, this.balance(to) + amount);
  }

  #checkAmount(amount: bigint): void {
    if (amount < 0n) throw this.#refusal("NegativeAmount");
  }

  #refusal(reason: keyof typeof CODES): ContractError {
    return new ContractError(CODES[reason], this.#contractId);
  }
}
