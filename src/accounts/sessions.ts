import { createSigner, createVerifier } from "fast-jwt";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { later, SECOND, unixSeconds, type Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { bearerToken } from "../platform/http/bearer.ts";
import type { Server } from "../platform/http/server.ts";

/** The token's slug is left out, because a rename makes it stale. */
export interface Session {
  accountId: string;
  wallet: string;
  issuedAt: Date;
  expiresAt: Date;
}

declare module "fastify" {
  interface FastifyRequest {
    /** Set only in a scope given to `Sessions.require`. */
    session: Session;
  }
}

interface SessionOptions {
  db: Db;
  clock: Clock;
  secret: string;
  lifetimeMs: number;
}

const unixTime = z.number().transform((seconds) => new Date(seconds * SECOND));

const sessionClaims = z.object({
  sub: z.string(),
  wallet: z.string(),
  iat: unixTime,
  exp: unixTime,
  // The same secret signs the tokens in emailed links, and those name their purpose.
  purpose: z.never().optional(),
});

export class Sessions {
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #lifetimeMs: number;
  readonly #sign: (claims: Record<string, unknown>) => string;
  readonly #open: (token: string) => unknown;

  constructor({ db, clock, secret, lifetimeMs }: SessionOptions) {
    this.#db = db;
    this.#clock = clock;
    this.#lifetimeMs = lifetimeMs;
    this.#sign = createSigner({ key: secret, algorithm: "HS256" });
    // fast-jwt cannot follow our clock, so `verify` checks the expiry.
    this.#open = createVerifier({ key: secret, algorithms: ["HS256"], ignoreExpiration: true });
  }

  issue({ accountId, wallet, slug }: { accountId: string; wallet: string; slug: string }): string {
    const now = this.#clock();
    const exp = unixSeconds(later(now, this.#lifetimeMs));
    return this.#sign({ sub: accountId, wallet, slug, iat: unixSeconds(now), exp });
  }

  /** Asks the database each time, so that every process refuses a deleted account at once. */
  async verify(token: string): Promise<Session | undefined> {
    const claims = this.#claimsOf(token);
    if (!claims || claims.exp <= this.#clock()) return undefined;

    const { sub: accountId, wallet, iat: issuedAt, exp: expiresAt } = claims;
    const account = await this.#db
      .selectFrom("accounts")
      .select("wallet")
      .where("id", "=", accountId)
      .executeTakeFirst();
    return account?.wallet === wallet ? { accountId, wallet, issuedAt, expiresAt } : undefined;
  }

  /** For routes where a token is optional: a bad one counts as none. */
  async of(request: FastifyRequest): Promise<Session | undefined> {
    const token = bearerToken(request);
    return token === undefined ? undefined : this.verify(token);
  }

  /** Makes every route of `scope` need a session. Call it before adding the routes. */
  require(scope: Server): void {
    scope.decorateRequest("session");
    scope.addHook("onRoute", (route) => {
      route.schema = { ...route.schema, security: [{ session: [] }] };
    });
    scope.addHook("onRequest", async (request) => {
      const session = await this.of(request);
      if (!session) throw notSignedIn();
      request.session = session;
    });
  }

  #claimsOf(token: string): z.output<typeof sessionClaims> | undefined {
    try {
      return sessionClaims.parse(this.#open(token));
    } catch {
      return undefined;
    }
  }
}

export function notSignedIn(): ApiError {
  return new ApiError(
    401,
    "UNAUTHORIZED",
    "The session is missing, invalid or over. Sign in, and send `Authorization: Bearer <token>`.",
  );
}
