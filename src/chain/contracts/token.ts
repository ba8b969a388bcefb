import { Address, Asset, Keypair, nativeToScVal, StrKey, xdr } from "@stellar/stellar-sdk/base";
import type { ChainEvent } from "../chain-event.ts";
import { ContractReader, type ContractReaderOptions } from "../contract-reader.ts";
import type { Rpc } from "../rpc.ts";
import { asAddress, asAmount, asText } from "../sc-fields.ts";
import { decodeScVal } from "../sc-val.ts";
import { contractDataKey, ledgerEntry } from "../transactions/ledger-entries.ts";

export interface Transfer {
  kind: "transfer";
  /** The contract that emitted it. Any contract can emit a `transfer`, so check this. */
  token: string;
  from: string;
  to: string;
  amount: bigint;
}

/** Returns undefined for any other event, and throws for a malformed transfer. */
export function decodeTransfer({
  contractId,
  topic = [],
  value,
}: ChainEvent): Transfer | undefined {
  const [name, from, to] = topic.map(decodeScVal);
  if (name !== "transfer") return undefined;
  // A transfer to a muxed account carries a map instead of the bare amount.
  const data = decodeScVal(value);
  return {
    kind: "transfer",
    token: contractId,
    from: asAddress(from, "from"),
    to: asAddress(to, "to"),
    amount: asAmount(data instanceof Map ? data.get("amount") : data, "amount"),
  };
}

export interface Allowance {
  /** Zero once it has expired. */
  amount: bigint;
  /** The last ledger in which it can be spent. Only a Stellar asset contract, such as USDC's, tells. */
  liveUntilLedger?: number;
}

export class TokenReader {
  readonly #contract: ContractReader;
  readonly #contractId: string;
  readonly #rpc: Rpc;

  constructor(options: ContractReaderOptions) {
    this.#contract = new ContractReader(options);
    this.#contractId = options.contractId;
    this.#rpc = options.rpc;
  }

  async allowance(from: string, spender: string, signal?: AbortSignal): Promise<Allowance> {
    // The entry comes first, since a simulation answers 0 for one that it could not read.
    const entry = await ledgerEntry(this.#rpc, [this.#allowanceKey(from, spender)], signal);
    if (entry?.data.type === "contractData") {
      // Only a Stellar asset is known to store it this way; other tokens choose their own layout.
      const stored = decodeScVal(entry.data.value.val.toXdr("base64"));
      const fields = stored instanceof Map ? stored : undefined;
      const [amount, until] = [fields?.get("amount"), fields?.get("live_until_ledger")];
      if (typeof amount === "bigint" && typeof until === "number") {
        const isLive = amount > 0n && until > entry.latestLedger;
        return isLive ? { amount, liveUntilLedger: until } : { amount: 0n };
      }
    }
    const parties = [from, spender].map((party) => new Address(party).toScVal());
    const { value } = await this.#contract.read("allowance", parties, signal);
    return { amount: asAmount(value, "the allowance") };
  }

  /** Whether the ledger shows one. Only accounts have trustlines, and only to issued assets. */
  async hasTrustline(holder: string, signal?: AbortSignal): Promise<boolean> {
    const { value } = await this.#contract.read("name", [], signal);
    const [code = "", issuer = ""] = asText(value, "the token's name").split(":");
    if (![holder, issuer].every((key) => StrKey.isValidEd25519PublicKey(key))) return false;
    const accountId = Keypair.fromPublicKey(holder).xdrAccountId();
    const asset = new Asset(code, issuer).toTrustLineXdrObject();
    const key = xdr.LedgerKey.trustline(new xdr.LedgerKeyTrustLine({ accountId, asset }));
    return (await ledgerEntry(this.#rpc, [key], signal)) !== undefined;
  }

  #allowanceKey(from: string, spender: string): xdr.LedgerKey {
    const parties = nativeToScVal(
      { from, spender },
      { type: { from: ["symbol", "address"], spender: ["symbol", "address"] } },
    );
    const key = xdr.ScVal.scvVec([xdr.ScVal.scvSymbol("Allowance"), parties]);
    return contractDataKey(this.#contractId, key, xdr.ContractDataDurability.temporary);
  }
}
