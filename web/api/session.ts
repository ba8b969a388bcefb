import { useStore } from "../app/store.ts";
import { connectWallet, disconnectWallet } from "../wallet/connection.ts";
import { answer, api, session, type Session } from "./client.ts";

export type { Session };

export function useSession(): Session | undefined {
  return useStore(session);
}

export async function signIn(): Promise<void> {
  const wallet = await connectWallet();
  const walletAddress = wallet.address;
  const { message } = await answer(api.POST("/api/v1/auth/challenge", { body: { walletAddress } }));
  const body = { walletAddress, message, signatureHex: await wallet.signMessage(message) };
  const { jwt } = await answer(api.POST("/api/v1/auth/verify", { body }));
  session.set({ token: jwt, address: walletAddress });
}

export function signOut(): void {
  session.set(undefined);
  disconnectWallet();
}
