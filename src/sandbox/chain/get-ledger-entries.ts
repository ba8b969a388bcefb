import { Address, StrKey, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import { type Contract, ContractError } from "./contract.ts";
import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { parseParams } from "./rpc-error.ts";
import * as argument from "./sc-arguments.ts";
import { Token } from "./token.ts";
import { LONGEST_TTL } from "./token/holdings.ts";

const ledgerKey = z
  .string()
  .refine((key) => xdr.LedgerKey.validateXdr(key, "base64"), "must be a base64 LedgerKey");

const entriesRequest = z.object({ keys: z.array(ledgerKey).max(200) });

/** These entries hold what a function of their contract returns. */
const GETTERS = new Map([
  ["Jar", "get_jar"],
  ["Recurring", "get_recurring"],
  ["Invoice", "get_invoice"],
]);

/** Missing keys are left out. Of contracts' data, it serves only what clients are known to read. */
export function getLedgerEntries(
  chain: LocalChain,
  { latestLedger }: LedgerRange,
  params: unknown,
): object {
  const entries = parseParams(entriesRequest, params).keys.flatMap((key) => {
    const entry = entryAt(chain, xdr.LedgerKey.fromXdr(key, "base64"));
    if (!entry) return [];
    const { data, liveUntil = latestLedger + LONGEST_TTL } = entry;
    const paysRent = data.type === "contractData" || data.type === "contractCode";
    const rent = paysRent && { liveUntilLedgerSeq: liveUntil < latestLedger ? 0 : liveUntil };
    return [{ key, xdr: data.toXdr("base64"), lastModifiedLedgerSeq: latestLedger, ...rent }];
  });
  return { entries, latestLedger };
}

interface Entry {
  data: xdr.LedgerEntryData;
  liveUntil?: number;
}

function entryAt(chain: LocalChain, key: xdr.LedgerKey): Entry | undefined {
  if (key.type === "account") return accountEntry(chain, key.value);
  if (key.type === "contractCode") return codeEntry(chain, key.value);
  const data = chain.contracts.map((contract) => contract.ledgerEntry?.(key)).find(Boolean);
  if (data) return { data };
  return key.type === "contractData" ? dataEntry(chain, key.value) : undefined;
}

/** No code runs here, so a contract's id stands in for the hash of its code. */
function codeEntry(chain: LocalChain, { hash }: xdr.LedgerKeyContractCode): Entry | undefined {
  const contractId = StrKey.encodeContract(hash.value);
  if (!chain.contract(contractId)) return undefined;
  const ext = xdr.ContractCodeEntryExt.v0();
  const entry = new xdr.ContractCodeEntry({ ext, hash, code: new Uint8Array() });
  const liveUntil = chain.lifetimes.get(contractId)?.code;
  return { data: xdr.LedgerEntryData.contractCode(entry), liveUntil };
}

function dataEntry(chain: LocalChain, place: xdr.LedgerKeyContractData): Entry | undefined {
  const { contract: address, key, durability } = place;
  const contract = chain.contract(Address.fromScAddress(address).toString());
  if (!contract || durability !== xdr.ContractDataDurability.persistent) return undefined;
  const isInstance = key.type === "scvLedgerKeyContractInstance";
  const val = isInstance ? instanceOf(contract) : storedValue(contract, key);
  if (!val) return undefined;
  const ext = xdr.ExtensionPoint.v0();
  const entry = new xdr.ContractDataEntry({ ext, contract: address, key, durability, val });
  const liveUntil = isInstance ? chain.lifetimes.get(contract.contractId)?.instance : undefined;
  return { data: xdr.LedgerEntryData.contractData(entry), liveUntil };
}

function instanceOf(contract: Contract): xdr.ScVal {
  const executable =
    contract instanceof Token
      ? xdr.ContractExecutable.contractExecutableStellarAsset()
      : xdr.ContractExecutable.contractExecutableWasm(
          new xdr.Hash(StrKey.decodeContract(contract.contractId)),
        );
  return xdr.ScVal.scvContractInstance(new xdr.ScContractInstance({ executable, storage: null }));
}

function storedValue({ reads }: Contract, key: xdr.ScVal): xdr.ScVal | undefined {
  const [name, id] = key.type === "scvVec" ? argument.vec(key) : [];
  const getter = name?.type === "scvSymbol" ? GETTERS.get(name.sym.toString()) : undefined;
  try {
    return getter && id ? reads[getter]?.(id) : undefined;
  } catch (error) {
    if (error instanceof ContractError) return undefined;
    throw error;
  }
}

function accountEntry(chain: LocalChain, { accountId }: xdr.LedgerKeyAccount): Entry | undefined {
  const address = StrKey.encodeEd25519PublicKey(accountId.value.value);
  const account = chain.accounts.get(address);
  if (!account) return undefined;
  const { master = 1, medium = 0 } = chain.thresholds.get(address) ?? {};
  const data = xdr.LedgerEntryData.account(
    new xdr.AccountEntry({
      accountId,
      balance: account.balance,
      seqNum: account.sequence,
      numSubEntries: 0,
      inflationDest: null,
      flags: 0,
      homeDomain: "",
      thresholds: Uint8Array.of(master, 0, medium, medium),
      signers: [],
      ext: xdr.AccountEntryExt.v0(),
    }),
  );
  return { data };
}
