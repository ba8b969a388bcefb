import { savedStore, store, useStore } from "../app/store.ts";
import type { Wallet } from "./wallet.ts";

export interface Connection {
  walletId: string;
  address: string;
}

export const connection = savedStore<Connection>("wallet");

/** Set while the picker is open. */
export const pendingChoice = store<PromiseWithResolvers<Connection>>();

export function useWalletAddress(): string | undefined {
  return useStore(connection)?.address;
}

/** The connected wallet. If there is none, the visitor is asked to pick one. */
export async function connectWallet(): Promise<Wallet> {
  const chosen = connection.get() ?? (await askForWallet());
  const { openWallet } = await import("./modules.ts");
  return openWallet(chosen);
}

export function disconnectWallet(): void {
  connection.set(undefined);
}

async function askForWallet(): Promise<Connection> {
  const choice = pendingChoice.get() ?? Promise.withResolvers<Connection>();
  pendingChoice.set(choice);
  const chosen = await choice.promise.finally(() => pendingChoice.set(undefined));
  connection.set(chosen);
  return chosen;
}
