// Stellar RPC through our server. It uses none of the SDK, so any page can follow a transaction.
import type { Api } from "@stellar/stellar-sdk/rpc";
import { answer, api } from "../api/client.ts";
import { WalletError } from "./error.ts";

const TIMEOUT_MS = 15_000;

/** Each method's parameters and result. Close times arrive as strings of digits. */
interface Methods {
  getHealth: [null, Api.GetHealthResponse];
  getLedgerEntries: [{ keys: string[] }, Api.RawGetLedgerEntriesResponse];
  getTransaction: [{ hash: string }, Api.RawGetTransactionResponse];
  sendTransaction: [{ transaction: string }, Api.RawSendTransactionResponse];
  simulateTransaction: [{ transaction: string }, Api.RawSimulateTransactionResponse];
}

export async function rpc<Method extends keyof Methods>(
  method: Method,
  params: Methods[Method][0],
): Promise<Methods[Method][1]> {
  const body = { jsonrpc: "2.0", id: 1, method, params } as never;
  const call = api.POST("/api/v1/rpc", { body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const { result } = await answer(call).catch(() => {
    throw unreachable();
  });
  return result as Methods[Method][1];
}

export function unreachable(): WalletError {
  return new WalletError(
    "network",
    "The Stellar network cannot be reached. Try again in a moment.",
  );
}

export async function latestLedger(): Promise<number> {
  return (await rpc("getHealth", null)).latestLedger;
}
