import { useStore } from "../app/store.ts";
import { connection, disconnectWallet } from "../wallet/connection.ts";
import type { SignatureRequest } from "../wallet/use-signing.ts";
import type { Wallet } from "../wallet/wallet.ts";
import { answer, api, session, type Session } from "./client.ts";

export type { Session };

export function useSession(): Session | undefined {
  return useStore(session);
}

/** The wallet that is signed in, or else the one that is connected. */
export function useOwnAddress(): string | undefined {
  const connected = useStore(connection);
  return (useSession() ?? connected)?.address;
}

export async function signInRequest(wallet: Wallet): Promise<SignatureRequest<undefined>> {
  const walletAddress = wallet.address;
  const { message } = await answer(api.POST("/api/v1/auth/challenge", { body: { walletAddress } }));
  return {
    terms: undefined,
    sign: () => wallet.signMessage(message),
    async finish(signatureHex, signal) {
      const body = { walletAddress, message, signatureHex };
      const { jwt } = await answer(api.POST("/api/v1/auth/verify", { body, signal }));
      session.set({ token: jwt, address: walletAddress });
    },
  };
}

/** Ends the session on the server too. This browser forgets it even if the server cannot be told. */
export function signOut(): void {
  const { token } = session.get() ?? {};
  const headers = { authorization: `Bearer ${token ?? ""}` };
  if (token) api.POST("/api/v1/auth/logout", { headers, keepalive: true }).catch(() => undefined);
  forgetSession();
}

/** For a session that the server has ended already. */
export function forgetSession(): void {
  session.set(undefined);
  disconnectWallet();
}
