import assert from "node:assert";
import type { FastifyReply, FastifyRequest } from "fastify";
import { SECOND, type Clock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { bearerToken } from "../platform/http/bearer.ts";
import { callerOf, type Limit } from "../platform/http/rate-limits.ts";
import type { Server } from "../platform/http/server.ts";
import { duration } from "../platform/words.ts";
import { API_KEY_PREFIX, useApiKey } from "./api-keys/api-keys.ts";
import { notSignedIn, type Sessions } from "./sessions.ts";

export interface Account {
  accountId: string;
  wallet: string;
}

export type Caller = Account | "operator";

declare module "fastify" {
  interface FastifyRequest {
    /** Set only in a scope given to `requireCaller`. */
    caller: Caller;
  }
}

/** One way for a request to prove who sent it. */
export interface Credential {
  /** Its security scheme in the API reference. */
  scheme: string;
  identify(request: FastifyRequest): Caller | undefined | Promise<Caller | undefined>;
  refusal(request: FastifyRequest, reply: FastifyReply): ApiError | Promise<ApiError>;
}

/**
 * Makes every route of `scope` need one of `credentials`, of which the first words the refusal.
 * Call it before adding the routes.
 */
export function requireCaller(scope: Server, credentials: [Credential, ...Credential[]]): void {
  scope.decorateRequest("caller");
  scope.addHook("onRoute", (route) => {
    route.schema = {
      ...route.schema,
      security: credentials.map(({ scheme }) => ({ [scheme]: [] })),
    };
  });
  scope.addHook("onRequest", async (request, reply) => {
    for (const credential of credentials) {
      const caller = await credential.identify(request);
      if (caller === undefined) continue;
      request.caller = caller;
      return;
    }
    throw await credentials[0].refusal(request, reply);
  });
}

export interface AccountParts {
  db: Db;
  clock: Clock;
  settings: Settings;
  sessions: Sessions;
}

/** An API key or a session, with one rate limit for all that an account sends. */
export function requireAccount(scope: Server, parts: AccountParts): void {
  const limit: Limit = {
    bucket: "account",
    perMinute: parts.settings.BILLING_RATE_LIMIT,
    code: "TOO_MANY_REQUESTS",
    per: (request) => accountOf(request).accountId,
  };
  scope.addHook("onRoute", (route) => {
    route.config = { limit, ...route.config };
  });
  requireCaller(scope, [apiKeyCredential(parts), sessionCredential(parts.sessions)]);
}

/** For a scope that does not admit the operator. */
export function accountOf({ caller }: FastifyRequest): Account {
  assert(caller !== "operator");
  return caller;
}

export function sessionCredential(sessions: Sessions): Credential {
  return { scheme: "session", identify: (request) => sessions.of(request), refusal: notSignedIn };
}

function apiKeyCredential({ db, clock, settings }: AccountParts): Credential {
  return {
    scheme: "apiKey",
    identify(request) {
      const token = bearerToken(request);
      return token?.startsWith(API_KEY_PREFIX) ? useApiKey(db, token, clock()) : undefined;
    },
    // Only failures count against the address, so a neighbour's bad key never locks out a good one.
    async refusal(request, reply) {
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
    },
  };
}
