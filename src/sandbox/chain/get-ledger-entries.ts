import { StrKey, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { parseParams } from "./rpc-error.ts";

const ledgerKey = z
  .string()
  .refine((key) => xdr.LedgerKey.validateXdr(key, "base64"), "must be a base64 LedgerKey");

const entriesRequest = z.object({ keys: z.array(ledgerKey).max(200) });

/** Serves accounts, and the entries that contracts choose to show. Missing keys are left out. */
export function getLedgerEntries(
  chain: LocalChain,
  { latestLedger }: LedgerRange,
  params: unknown,
): object {
  const entries = parseParams(entriesRequest, params).keys.flatMap((key) => {
    const entry = entryAt(chain, xdr.LedgerKey.fromXdr(key, "base64"));
    return entry ? [{ key, xdr: entry.toXdr("base64"), lastModifiedLedgerSeq: latestLedger }] : [];
  });
  return { entries, latestLedger };
}

function entryAt(chain: LocalChain, key: xdr.LedgerKey): xdr.LedgerEntryData | undefined {
  if (key.type !== "account") {
    return chain.contracts.map((contract) => contract.ledgerEntry?.(key)).find(Boolean);
  }
  const { accountId } = key.value;
  const account = chain.accounts.get(StrKey.encodeEd25519PublicKey(accountId.value.value));
  if (!account) return undefined;
  return xdr.LedgerEntryData.account(
    new xdr.AccountEntry({
      accountId,
      balance: account.balance,
      seqNum: account.sequence,
      numSubEntries: 0,
      inflationDest: null,
      flags: 0,
      homeDomain: "",
      thresholds: Uint8Array.of(1, 0, 0, 0),
      signers: [],
      ext: xdr.AccountEntryExt.v0(),
    }),
  );
}
