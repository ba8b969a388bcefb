import { Keypair, xdr } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import type { Rpc } from "../rpc.ts";
import { encoded } from "./encoded.ts";

const BASE_RESERVE = 5_000_000n;

const entriesSchema = z.object({
  latestLedger: z.int32(),
  entries: z.array(z.object({ xdr: encoded(xdr.LedgerEntryData) })).nullish(),
});

export async function ledgerEntry(
  rpc: Rpc,
  key: xdr.LedgerKey,
  signal?: AbortSignal,
): Promise<xdr.LedgerEntryData | undefined> {
  const params = { keys: [key.toXdr("base64")] };
  const { entries } = await rpc.askCurrent("getLedgerEntries", params, entriesSchema, signal);
  return entries?.[0]?.xdr;
}

/** Amounts are in stroops, ten million to the XLM. */
export interface AccountState {
  balance: bigint;
  /** What is left for fees above the reserve that the account must keep. */
  spendable: bigint;
  sequence: bigint;
}

/** Undefined if the account has never been funded. */
export async function accountState(
  rpc: Rpc,
  address: string,
  signal?: AbortSignal,
): Promise<AccountState | undefined> {
  const accountId = Keypair.fromPublicKey(address).xdrAccountId();
  const key = xdr.LedgerKey.account(new xdr.LedgerKeyAccount({ accountId }));
  const entry = await ledgerEntry(rpc, key, signal);
  if (entry?.type !== "account") return undefined;
  const { balance, seqNum, numSubEntries } = entry.value;
  const reserve = BASE_RESERVE * BigInt(2 + numSubEntries);
  return { balance, spendable: balance > reserve ? balance - reserve : 0n, sequence: seqNum };
}
