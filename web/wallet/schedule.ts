import type { ContractCall } from "./call.ts";
import { readContract } from "./contract.ts";
import { WalletError } from "./error.ts";

const RECURRING_NOT_FOUND = 16;
const method = "cancel_recurring";

/** Older contracts take the id alone, and newer ones the caller before it. */
export async function cancellation(scheduleId: string): Promise<ContractCall> {
  const id = { u128: BigInt(scheduleId) };
  // Ids count from 1, so only a contract that takes the id alone gets as far as missing this one.
  const refusal = await readContract({ method, args: [{ u128: 0n }] }).catch((error: unknown) => {
    if (error instanceof WalletError && error.reason === "contract") return error.code;
    throw error;
  });
  return {
    method,
    args: (address) => (refusal === RECURRING_NOT_FOUND ? [id] : [{ address }, id]),
  };
}

export async function isOnChain(id: string): Promise<boolean> {
  try {
    await readContract({ method: "get_recurring", args: [{ u128: BigInt(id) }] });
    return true;
  } catch (error) {
    if (error instanceof WalletError && error.code === RECURRING_NOT_FOUND) return false;
    throw error;
  }
}
