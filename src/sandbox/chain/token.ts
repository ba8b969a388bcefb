import type { xdr } from "@stellar/stellar-sdk";
import type { Contract, ContractFunctions, EmittedEvent } from "./contract.ts";
import * as argument from "./sc-arguments.ts";
import { address, emittedBy, i128, none, string, u32 } from "./sc-values.ts";
import type { ChainState } from "./state.ts";
import { approveEvent, transferEvent } from "./token-events.ts";
import { allowanceEntry, trustlineEntry } from "./token/entries.ts";
import { Holdings, LONGEST_TTL } from "./token/holdings.ts";

const DECIMALS = 7;

export interface Approval {
  from: string;
  spender: string;
  amount: bigint;
  /** By default, as far ahead as the network allows. */
  liveUntilLedger?: number;
}

/** A Stellar asset contract, such as USDC's. */
export class Token implements Contract {
  readonly contractId: string;
  /** `CODE:ISSUER`. */
  readonly asset: string;
  readonly holdings: Holdings;
  readonly #chain: ChainState;

  readonly reads = {
    decimals: (): xdr.ScVal => u32(DECIMALS),
    name: (): xdr.ScVal => string(this.asset),
    symbol: (): xdr.ScVal => string(this.asset.replace(/:.*/, "")),
    balance: (holder: xdr.ScVal): xdr.ScVal => i128(this.balance(argument.address(holder))),
    allowance: (from: xdr.ScVal, spender: xdr.ScVal): xdr.ScVal =>
      i128(this.allowance(argument.address(from), argument.address(spender))),
  };

  readonly calls: ContractFunctions = {
    approve: (host, from, spender, amount, liveUntil) => {
      const parties = [argument.address(from), argument.address(spender)] as const;
      const allowance = { amount: argument.i128(amount), liveUntilLedger: argument.u32(liveUntil) };
      host.requireAuth(parties[0]);
      this.holdings.approve(...parties, allowance);
      host.emit([emittedBy(this.contractId, approveEvent(...parties, this.asset, allowance))]);
      return none();
    },
    transfer: (host, from, to, amount) => {
      host.requireAuth(argument.address(from));
      host.emit([this.#move(from, to, amount)]);
      return none();
    },
    transfer_from: (host, spender, from, to, amount) => {
      const parties = [argument.address(from), argument.address(spender)] as const;
      host.requireAuth(parties[1]);
      this.holdings.spendAllowance(...parties, argument.i128(amount));
      host.emit([this.#move(from, to, amount)]);
      return none();
    },
  };

  constructor(chain: ChainState, { contractId, asset }: { contractId: string; asset: string }) {
    this.contractId = contractId;
    this.asset = asset;
    this.holdings = new Holdings(chain, contractId);
    this.#chain = chain;
    chain.deploy(this);
  }

  balance(holder: string): bigint {
    return this.holdings.balance(holder);
  }

  allowance(from: string, spender: string): bigint {
    return this.holdings.allowance(from, spender)?.amount ?? 0n;
  }

  /** Gives tokens at once, with no transaction. */
  mint(to: string, amount: bigint): void {
    this.holdings.credit(to, amount);
  }

  /** Every address has a trustline until it is taken away here. */
  setTrustline(holder: string, exists: boolean): void {
    if (exists) this.holdings.withoutTrustline.delete(holder);
    else this.holdings.withoutTrustline.add(holder);
  }

  approve({ from, spender, amount, liveUntilLedger }: Approval): string {
    const until = u32(liveUntilLedger ?? this.#chain.latestLedger + LONGEST_TTL);
    return this.#invoke(from, "approve", [address(from), address(spender), i128(amount), until]);
  }

  transfer(from: string, to: string, amount: bigint): string {
    return this.#invoke(from, "transfer", [address(from), address(to), i128(amount)]);
  }

  ledgerEntry(key: xdr.LedgerKey): xdr.LedgerEntryData | undefined {
    if (key.type === "trustline") return trustlineEntry(this, key.value);
    return key.type === "contractData" ? allowanceEntry(this, key.value) : undefined;
  }

  #move(fromValue: xdr.ScVal, toValue: xdr.ScVal, amountValue: xdr.ScVal): EmittedEvent {
    const from = argument.address(fromValue);
    const to = argument.address(toValue);
    const amount = argument.i128(amountValue);
    this.holdings.move(from, to, amount);
    return emittedBy(this.contractId, transferEvent(from, to, this.asset, amount));
  }

  #invoke(source: string, name: string, args: xdr.ScVal[]): string {
    return this.#chain.invoke(source, { contractId: this.contractId, name, args }).hash;
  }
}
