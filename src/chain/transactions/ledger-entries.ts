import { Address, Keypair, xdr } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import type { Rpc } from "../rpc.ts";
import { encoded } from "./encoded.ts";

const BASE_RESERVE = 5_000_000n;

const entriesSchema = z.object({
  latestLedger: z.int32(),
  entries: z
    .array(z.object({ xdr: encoded(xdr.LedgerEntryData), liveUntilLedgerSeq: z.int().nullish() }))
    .nullish(),
});

export interface LedgerEntry {
  data: xdr.LedgerEntryData;
  /** The last ledger that its rent is paid for. Only a contract's entries pay rent. */
  liveUntilLedger: number;
  latestLedger: number;
}

/**
 * The entry at the first of these keys that has one. Unlike a simulation, this fails when the node
 * cannot read its ledger, so undefined does mean that there is none.
 */
export async function ledgerEntry(
  rpc: Rpc,
  keys: xdr.LedgerKey[],
  signal?: AbortSignal,
): Promise<LedgerEntry | undefined> {
  const params = { keys: keys.map((key) => key.toXdr("base64")) };
  const reply = await rpc.askCurrent("getLedgerEntries", params, entriesSchema, signal);
  const { entries, latestLedger } = reply;
  const [entry] = entries ?? [];
  return entry && { data: entry.xdr, liveUntilLedger: entry.liveUntilLedgerSeq ?? 0, latestLedger };
}

export function contractDataKey(
  contractId: string,
  key: xdr.ScVal,
  durability = xdr.ContractDataDurability.persistent,
): xdr.LedgerKey {
  const contract = new Address(contractId).toScAddress();
  return xdr.LedgerKey.contractData(new xdr.LedgerKeyContractData({ contract, key, durability }));
}

/** The last ledgers before a contract is archived. A Stellar asset's contract has no code. */
export interface ContractLifetime {
  latestLedger: number;
  instanceUntil: number;
  code?: { hash: string; until: number };
}

/** Undefined if there is no such contract. */
export async function contractLifetime(
  rpc: Rpc,
  contractId: string,
  signal?: AbortSignal,
): Promise<ContractLifetime | undefined> {
  const instanceKey = contractDataKey(contractId, xdr.ScVal.scvLedgerKeyContractInstance());
  const instance = await ledgerEntry(rpc, [instanceKey], signal);
  if (instance?.data.type !== "contractData") return undefined;
  const lifetime = { latestLedger: instance.latestLedger, instanceUntil: instance.liveUntilLedger };

  const { val } = instance.data.value;
  const executable = val.type === "scvContractInstance" ? val.value.executable : undefined;
  if (executable?.type !== "contractExecutableWasm") return lifetime;
  const hash = executable.value;
  const codeKey = xdr.LedgerKey.contractCode(new xdr.LedgerKeyContractCode({ hash }));
  const code = await ledgerEntry(rpc, [codeKey], signal);
  return { ...lifetime, code: { hash: hash.toXdr("hex"), until: code?.liveUntilLedger ?? 0 } };
}

/** Amounts are in stroops, ten million to the XLM. */
export interface AccountState {
  balance: bigint;
  /** What is left for fees above the reserve that the account must keep. */
  spendable: bigint;
  sequence: bigint;
  /** The weight of the key that the address is made from. At 0 that key can sign nothing. */
  masterWeight: number;
  /** The weight that a payment needs. */
  mediumThreshold: number;
}

/** Undefined if the account has never been funded. */
export async function accountState(
  rpc: Rpc,
  address: string,
  signal?: AbortSignal,
): Promise<AccountState | undefined> {
  const accountId = Keypair.fromPublicKey(address).xdrAccountId();
  const key = xdr.LedgerKey.account(new xdr.LedgerKeyAccount({ accountId }));
  const entry = (await ledgerEntry(rpc, [key], signal))?.data;
  if (entry?.type !== "account") return undefined;
  const { balance, seqNum, numSubEntries, thresholds } = entry.value;
  const reserve = BASE_RESERVE * BigInt(2 + numSubEntries);
  const spendable = balance > reserve ? balance - reserve : 0n;
  const [masterWeight = 0, , mediumThreshold = 0] = thresholds.value;
  return { balance, spendable, sequence: seqNum, masterWeight, mediumThreshold };
}
