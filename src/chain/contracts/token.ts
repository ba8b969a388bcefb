import { Address, nativeToScVal, xdr } from "@stellar/stellar-sdk/base";
import type { ChainEvent } from "../chain-event.ts";
import { ContractReader, type ContractReaderOptions } from "../contract-reader.ts";
import type { Rpc } from "../rpc.ts";
import { asAddress, asAmount } from "../sc-fields.ts";
import { decodeScVal } from "../sc-val.ts";
import { ledgerEntry } from "../transactions/ledger-entries.ts";

export interface Transfer {
  kind: "transfer";
  /** The contract that emitted it. Any contract can emit a `transfer`, so check this. */
  token: string;
  from: string;
  to: string;
  amount: bigint;
}

/** Answers undefined for any other event, and throws for a malformed transfer. */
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
    const parties = [from, spender].map((party) => new Address(party).toScVal());
    const { value } = await this.#contract.read("allowance", parties, signal);
    const amount = asAmount(value, "the allowance");
    if (amount === 0n) return { amount };

    const entry = (await ledgerEntry(this.#rpc, [this.#allowanceKey(from, spender)], signal))?.data;
    if (entry?.type !== "contractData") return { amount };
    // Only a Stellar asset is known to store it this way; other tokens choose their own layout.
    const stored = decodeScVal(entry.value.val.toXdr("base64"));
    const until: unknown = stored instanceof Map ? stored.get("live_until_ledger") : undefined;
    return typeof until === "number" ? { amount, liveUntilLedger: until } : { amount };
  }

  #allowanceKey(from: string, spender: string): xdr.LedgerKey {
    const parties = nativeToScVal(
      { from, spender },
      { type: { from: ["symbol", "address"], spender: ["symbol", "address"] } },
    );
    return xdr.LedgerKey.contractData(
      new xdr.LedgerKeyContractData({
        contract: new Address(this.#contractId).toScAddress(),
        key: xdr.ScVal.scvVec([xdr.ScVal.scvSymbol("Allowance"), parties]),
        durability: xdr.ContractDataDurability.temporary,
      }),
    );
  }
}
