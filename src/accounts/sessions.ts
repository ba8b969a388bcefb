import { randomUUID } from "node:crypto";
import { createSigner, createVerifier } from "fast-jwt";
import type { FastifyRequest } from "fastify";
import { sql, type RawBuilder } from "kysely";
import { z } from "zod";
import { later, SECOND, unixSeconds, type Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { bearerToken } from "../platform/http/bearer.ts";
import type { Server } from "../platform/http/server.ts";
import type { Job } from "../platform/loop.ts";

/** The token's slug is left out, because a rename makes it stale. */
export interface Session {
  id: string;
  generation: number;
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

const SWEPT_PER_SIGN_OUT = 100;

const unixTime = z.number().transform((seconds) => new Date(seconds * SECOND));

const sessionClaims = z
  .object({
    sub: z.string(),
    wallet: z.string(),
    iat: unixTime,
    exp: unixTime,
    jti: z.string().optional(),
    gen: z.int32().optional(),
    // The same secret signs the tokens in emailed links, and those name their purpose.
    purpose: z.never().optional(),
  })
  // Novatip's tokens, and those of release 0.1.0, have neither an id nor a generation.
  .transform(({ sub, wallet, iat, exp, jti = iat.toISOString(), gen = 0 }): Session => ({
    id: jti,
    generation: gen,
    accountId: sub,
    wallet,
    issuedAt: iat,
    expiresAt: exp,
  }));

/** Issues, checks and ends sessions. As a job, it tells watchers of those that have ended. */
export class Sessions implements Job {
  readonly name = "session watcher";
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #lifetimeMs: number;
  readonly #sign: (claims: Record<string, unknown>) => string;
  readonly #open: (token: string) => unknown;
  readonly #watched = new Map<Session, () => void>();

  constructor({ db, clock, secret, lifetimeMs }: SessionOptions) {
    this.#db = db;
    this.#clock = clock;
    this.#lifetimeMs = lifetimeMs;
    this.#sign = createSigner({ key: secret, algorithm: "HS256" });
    // fast-jwt cannot follow our clock, so `verify` checks the expiry.
    this.#open = createVerifier({ key: secret, algorithms: ["HS256"], ignoreExpiration: true });
  }

  issue(holder: Pick<Session, "accountId" | "wallet" | "generation"> & { slug: string }): string {
    const { accountId: sub, wallet, slug, generation: gen } = holder;
    const now = this.#clock();
    const exp = unixSeconds(later(now, this.#lifetimeMs));
    return this.#sign({ sub, wallet, slug, iat: unixSeconds(now), exp, jti: randomUUID(), gen });
  }

  /** Asks the database each time, so that every process refuses an ended session at once. */
  async verify(token: string): Promise<Session | undefined> {
    const session = this.#sessionIn(token);
    if (!session || session.expiresAt <= this.#clock()) return undefined;

    const { rows } = await sql<{ live: boolean }>`
      select ${isLive(session)} as live`.execute(this.#db);
    return rows[0]?.live ? session : undefined;
  }

  /** Each call also clears rows whose tokens have expired, so the table needs no job. */
  async end({ accountId, id, expiresAt }: Session): Promise<void> {
    await sql`
      with swept as (
        delete from ended_sessions where ctid = any(array(
          select ctid from ended_sessions where expires_at <= ${this.#clock()}
          limit ${SWEPT_PER_SIGN_OUT} for update skip locked
        ))
      )
      insert into ended_sessions (account_id, session_id, expires_at)
      select id, ${id}, ${expiresAt} from accounts where id = ${accountId} for key share
      on conflict do nothing`.execute(this.#db);
  }

  async endAll(wallet: string): Promise<void> {
    await this.#db
      .updateTable("accounts")
      .set((eb) => ({ sessionGeneration: eb("sessionGeneration", "+", 1) }))
      .where("wallet", "=", wallet)
      .execute();
  }

  /**
   * For a connection that outlasts its request. Calls back within a second of the session's being
   * ended, by any process. Returns how to stop watching.
   */
  watch(token: string, onEnd: () => void): () => void {
    const session = this.#sessionIn(token);
    if (!session) throw notSignedIn();
    this.#watched.set(session, onEnd);
    return () => void this.#watched.delete(session);
  }

  async runOnce(): Promise<number> {
    const sessions = [...this.#watched.keys()];
    if (sessions.length === 0) return SECOND;
    const watched = sessions.map(({ accountId: account, wallet, generation, id }, position) => ({
      position,
      account,
      wallet,
      generation,
      id,
    }));
    const live = isLive({
      accountId: sql`watched.account`,
      wallet: sql`watched.wallet`,
      generation: sql`watched.generation`,
      id: sql`watched.id`,
    });
    const { rows } = await sql<{ position: number }>`
      select position from json_to_recordset(${JSON.stringify(watched)})
        as watched (position integer, account text, wallet text, generation integer, id text)
      where not ${live}`.execute(this.#db);
    for (const session of rows.flatMap(({ position }) => sessions[position] ?? [])) {
      this.#watched.get(session)?.();
      this.#watched.delete(session);
    }
    return SECOND;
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

  #sessionIn(token: string): Session | undefined {
    try {
      return sessionClaims.parse(this.#open(token));
    } catch {
      return undefined;
    }
  }
}

/** Takes values, or SQL for them. */
function isLive(
  session: Record<"accountId" | "wallet" | "generation" | "id", unknown>,
): RawBuilder<boolean> {
  return sql`exists (
    select from accounts
    where id = ${session.accountId} and wallet = ${session.wallet}
      and session_generation = ${session.generation}
      and not exists (
        select from ended_sessions where account_id = accounts.id and session_id = ${session.id}
      )
  )`;
}

export function notSignedIn(): ApiError {
  return new ApiError(
    401,
    "UNAUTHORIZED",
    "The session is missing, invalid or over. Sign in, and send `Authorization: Bearer <token>`.",
  );
}
