import { Address, Asset, StrKey, xdr } from "@stellar/stellar-sdk";
import * as argument from "../sc-arguments.ts";
import { i128, struct, u32 } from "../sc-values.ts";
import type { Holdings } from "./holdings.ts";

const AUTHORIZED = 1;
const NO_LIMIT = 2n ** 63n - 1n;

export function trustlineEntry(
  { asset, holdings }: { asset: string; holdings: Holdings },
  key: xdr.LedgerKeyTrustLine,
): xdr.LedgerEntryData | undefined {
  const [code = "", issuer] = asset.split(":");
  const holder = StrKey.encodeEd25519PublicKey(key.accountId.value.value);
  const ours = issuer && new Asset(code, issuer).toTrustLineXdrObject().toXdr("base64");
  if (ours !== key.asset.toXdr("base64") || holdings.withoutTrustline.has(holder)) return undefined;
  return xdr.LedgerEntryData.trustline(
    new xdr.TrustLineEntry({
      accountId: key.accountId,
      asset: key.asset,
      balance: holdings.balance(holder),
      limit: NO_LIMIT,
      flags: AUTHORIZED,
      ext: xdr.TrustLineEntryExt.v0(),
    }),
  );
}

/** No function of the token tells when an allowance expires, so clients read its entry. */
export function allowanceEntry(
  { contractId, holdings }: { contractId: string; holdings: Holdings },
  { contract, key, durability }: xdr.LedgerKeyContractData,
): xdr.LedgerEntryData | undefined {
  if (Address.fromScAddress(contract).toString() !== contractId) return undefined;
  const [name, parties] = key.type === "scvVec" ? argument.vec(key) : [];
  if (name?.type !== "scvSymbol" || name.sym.toString() !== "Allowance") return undefined;
  if (durability !== xdr.ContractDataDurability.temporary) return undefined;

  const { from, spender } = argument.struct(parties);
  const allowance = holdings.allowance(argument.address(from), argument.address(spender));
  if (!allowance) return undefined;
  const { amount, liveUntilLedger } = allowance;
  const val = struct({ amount: i128(amount), live_until_ledger: u32(liveUntilLedger) });
  return xdr.LedgerEntryData.contractData(
    new xdr.ContractDataEntry({ ext: xdr.ExtensionPoint.v0(), contract, key, durability, val }),
  );
}
