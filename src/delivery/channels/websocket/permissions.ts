import type { FastifyRequest } from "fastify";
import { ApiError } from "../../../platform/http/api-error.ts";
import { bearerToken, isSameSecret } from "../../../platform/http/bearer.ts";

/** What a client's token allows. Public feeds need none. */
export interface Permissions {
  mayFollow(address: string): boolean;
  expiresAt?: Date;
  /** Calls back if the session is ended before it expires. Returns how to stop watching. */
  watch?(onEnd: () => void): () => void;
}

export interface Credentials {
  /** Anyone may follow any address. */
  openToAll: boolean;
  settings: { NOTIFICATIONS_WS_AUTH_TOKEN?: string };
  sessions: {
    verify(token: string): Promise<{ wallet: string; expiresAt: Date } | undefined>;
    watch(token: string, onEnd: () => void): () => void;
  };
}

export async function permissionsOf(
  { openToAll, settings, sessions }: Credentials,
  request: FastifyRequest<{ Querystring: { token?: string } }>,
): Promise<Permissions> {
  if (openToAll) return { mayFollow: () => true };
  const token = [request.query.token, request.headers["x-auth-token"], bearerToken(request)]
    .map((given) => String(given ?? "").trim())
    .find((given) => given !== "");
  if (token === undefined) return { mayFollow: () => false };

  const shared = settings.NOTIFICATIONS_WS_AUTH_TOKEN;
  if (shared !== undefined && isSameSecret(token, shared)) return { mayFollow: () => true };

  const session = await sessions.verify(token);
  if (!session) {
    throw new ApiError(401, "UNAUTHORIZED", "The token is invalid, or its session is over.");
  }
  return {
    mayFollow: (address) => address === session.wallet,
    expiresAt: session.expiresAt,
    watch: (onEnd) => sessions.watch(token, onEnd),
  };
}
