import { sql } from "kysely";
import { z } from "zod";
import { signInRoutes } from "../../src/accounts/routes.ts";
import { Sessions } from "../../src/accounts/sessions.ts";
import { readSettings } from "../../src/app/settings.ts";
import { DAY, later } from "../../src/platform/clock.ts";
import { everyLimitAt } from "../../src/platform/config/groups/limits.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { createServer, mount } from "../../src/platform/http/server.ts";
import { apiClient } from "../support/api-client.ts";
import { freshStorage } from "../support/database.ts";
import { memoryLog } from "../support/log.ts";

export const HOST = "tips.example:8443";
export const SECRET = "a-secret-of-thirty-two-characters";

/** Sign-in on a database of its own, with a clock that moves only when told. The caller closes it. */
export async function startSignIn() {
  const database = await openDatabase(await freshStorage());
  const { db } = database;
  let now = new Date("2026-10-07T12:34:56.789Z");
  const clock = () => now;

  await sql`
    create table test_profiles (
      id text primary key references accounts on delete cascade,
      slug text not null default 'newcomer',
      email_verified_at timestamptz
    )`.execute(db);
  const profiles = {
    create: (tx, { id }) => tx.insertInto("testProfiles").values({ id }).execute(),
    describe: (reader, id) =>
      reader
        .selectFrom("testProfiles")
        .select(["slug", "emailVerifiedAt"])
        .where("id", "=", id)
        .executeTakeFirst(),
  };

  const servers = [];
  async function startServer() {
    const sessions = new Sessions({ db, clock, secret: SECRET, lifetimeMs: DAY });
    const settings = readSettings({ ...everyLimitAt(1000), APP_BASE_URL: `https://${HOST}/app` });
    const server = await createServer({ settings, clock, log: memoryLog().log });
    servers.push(server);
    mount(server, "/api/v1", (api) => {
      signInRoutes(api, {
        db,
        clock,
        sessions,
        profiles,
        settings,
        weightsOf: async () => undefined,
      });
      api.get("/open", async (request) => ({ wallet: (await sessions.of(request))?.wallet }));
      mount(api, "/private", (scope) => {
        sessions.require(scope);
        const schema = { body: z.object({ note: z.string() }) };
        scope.post("/notes", { schema }, ({ session, routeOptions }) => ({
          session,
          security: routeOptions.schema.security,
        }));
      });
    });

    const client = apiClient(async ({ method, path, headers, body }) => {
      const answer = await server.inject({ method, url: path, headers, payload: body });
      return { status: answer.statusCode, headers: answer.headers, text: answer.body };
    });
    return {
      ...client,
      challenge: ({ address }) =>
        client.expectOk("POST", "/auth/challenge", { body: { walletAddress: address } }),
      /** Signs `text` and sends it, with `more` over the usual fields. */
      answer: (wallet, text: string, more = {}) =>
        client.request("POST", "/auth/verify", {
          body: { walletAddress: wallet.address, signatureHex: wallet.sign(text), ...more },
        }),
    };
  }

  return {
    ...(await startServer()),
    startServer,
    db,
    clock,
    profiles,
    advance(milliseconds: number) {
      now = later(now, milliseconds);
    },
    async close() {
      await Promise.all(servers.map((server) => server.close()));
      await database.close();
    },
  };
}

/** `200`, or `401 UNAUTHORIZED`. */
export function outcome({ status, body }) {
  return body.error ? `${status} ${body.error.code}` : String(status);
}
