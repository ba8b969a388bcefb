import type { FastifyReply, FastifyRequest } from "fastify";
import { API_KEY_PREFIX, useApiKey } from "../accounts/api-keys/api-keys.ts";
import type { Sessions } from "../accounts/sessions.ts";
import { SECOND, type Clock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { bearerToken } from "../platform/http/bearer.ts";
import { callerOf, type Limit } from "../platform/http/rate-limits.ts";
import type { Server } from "../platform/http/server.ts";
import { duration } from "../platform/words.ts";

export interface Merchant {
  /** Also the creator's id, and the recipient of the merchant's events. */
  accountId: string;
}

declare module "fastify" {
  interface FastifyRequest {
    /** Set only in a scope given to `requireMerchant`. */
    merchant: Merchant;
  }
}

export interface AccessContext {
  db: Db;
  clock: Clock;
  settings: Settings;
  sessions: Sessions;
}

/** Makes every route of `scope` need an API key or a session. Call it before adding the routes. */
export function requireMerchant(scope: Server, context: AccessContext): void {
  const limit: Limit = {
    bucket: "billing",
    perMinute: context.settings.BILLING_RATE_LIMIT,
    code: "TOO_MANY_REQUESTS",
    per: ({ merchant }) => merchant.accountId,
  };
  scope.decorateRequest("merchant");
  scope.addHook("onRoute", (route) => {
    route.schema = { ...route.schema, security: [{ apiKey: [] }, { session: [] }] };
    route.config = { limit, ...route.config };
  });
  scope.addHook("onRequest", async (request, reply) => {
    const merchant = await merchantOf(request, context);
    if (!merchant) throw await refusal(request, reply, context);
    request.merchant = merchant;
  });
}

async function merchantOf(
  request: FastifyRequest,
  { db, clock, sessions }: AccessContext,
): Promise<Merchant | undefined> {
  const token = bearerToken(request);
  if (token?.startsWith(API_KEY_PREFIX)) return useApiKey(db, token, clock());
  const session = await sessions.of(request);
  return session && { accountId: session.accountId };
}

/** Only failures count against the address, so a neighbour's bad key never locks out a good one. */
async function refusal(
  request: FastifyRequest,
  reply: FastifyReply,
  { settings, clock }: AccessContext,
): Promise<ApiError> {
  const { count, resetsAt } = await request.server.counters.hit(
    `failed-keys:${callerOf(request)}`,
    settings.RATE_LIMIT_WINDOW,
  );
  if (count <= settings.RATE_LIMIT_MAX) {
    const message =
      "The API key or session is missing, invalid or over. Send `Authorization: Bearer <API key>`.";
    return new ApiError(401, "UNAUTHORIZED", message);
  }
  const seconds = Math.ceil((resetsAt.getTime() - clock().getTime()) / SECOND);
  void reply.header("retry-after", seconds);
  const message = `Too many requests without a valid API key. Try again in ${duration(seconds * SECOND)}.`;
  return new ApiError(429, "TOO_MANY_REQUESTS", message);
}
