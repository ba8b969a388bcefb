import { config } from "../app/config.ts";
import type { ContractCall } from "./call.ts";
import { readContract } from "./contract.ts";
import { latestLedger } from "./relay.ts";

const spender = { address: config.contractId ?? "" };

/** What the tip-splitter may still take from a wallet, over all of its schedules. */
export async function allowanceOf(address: string): Promise<bigint> {
  const args = [{ address }, spender];
  return (await readContract({ contract: "token", method: "allowance", args })) as bigint;
}

/** It replaces the allowance, in amount and in expiry. */
export async function approval(amount: bigint, ledgers: number): Promise<ContractCall> {
  const expiry = (await latestLedger()) + ledgers;
  return {
    contract: "token",
    method: "approve",
    args: (address) => [{ address }, spender, { i128: amount }, { u32: expiry }],
  };
}
