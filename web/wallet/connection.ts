import { savedStore, store } from "../app/store.ts";

export interface Connection {
  walletId: string;
  address: string;
}

export const connection = savedStore<Connection>("wallet");

/** Set while the picker is open. */
export const pendingChoice = store<PromiseWithResolvers<Connection>>();

/** The connected wallet. If there is none, the visitor is asked to pick one. */
export async function connectWallet(signal?: AbortSignal): Promise<Connection> {
  return connection.get() ?? askForWallet(signal);
}

export function disconnectWallet(): void {
  connection.set(undefined);
}

async function askForWallet(signal?: AbortSignal): Promise<Connection> {
  const choice = pendingChoice.get() ?? Promise.withResolvers<Connection>();
  pendingChoice.set(choice);
  signal?.addEventListener("abort", () => choice.reject(signal.reason));
  const chosen = await choice.promise.finally(() => pendingChoice.set(undefined));
  connection.set(chosen);
  return chosen;
}
