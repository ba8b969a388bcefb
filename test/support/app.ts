import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { everyLimitAt } from "../../src/platform/config/groups/limits.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { apiClient } from "./api-client.ts";
import { movableClock } from "./clock.ts";
import { freshStorage } from "./database.ts";
import { drain } from "./drain.ts";
import { memoryLog } from "./log.ts";
import { assertAnswersDocumented } from "./openapi.ts";

const never = new AbortController().signal;

/** A local chain with a tip-splitter, a fresh database, and the settings that point at both. */
export async function startWorld(splitterOptions = {}) {
  const clock = movableClock();
  const chain = new LocalChain({ clock });
  const splitter = new TipSplitter(chain, splitterOptions);
  const rpc = await serveRpc(chain);
  const environment = {
    ...(await freshStorage()),
    ...everyLimitAt(1_000_000_000),
    NODE_ENV: "test",
    HOST: "127.0.0.1",
    PORT: "0",
    API_BASE_URL: "http://localhost:3001",
    STELLAR_NETWORK: "local",
    SOROBAN_RPC_URL: rpc.url,
    TIP_SPLITTER_CONTRACT_ID: splitter.contractId,
    USDC_CONTRACT_ID: splitter.token,
    WEBHOOK_ALLOW_PRIVATE_HOSTS: "true",
  };
  return { clock, chain, splitter, rpc, environment };
}

/**
 * The whole product on a world of its own, with `overrides` as settings. No background loop runs
 * until `start()`: `index()` and `deliver()` do their work step by step. The caller closes it,
 * which also checks every answer that it gave against the OpenAPI document.
 */
export async function startApp(overrides = {}, splitterOptions = {}) {
  const world = await startWorld(splitterOptions);
  const { clock, chain, splitter, rpc } = world;
  const environment = { ...world.environment, ...overrides };
  const { log, lines } = memoryLog();
  const app = await createApp({ settings: readSettings(environment), clock, log });
  const { db } = app.engine;

  const client = apiClient(async ({ method, path, headers, body }) => {
    const answer = await app.server.inject({ method, url: path, headers, payload: body });
    return { status: answer.statusCode, headers: answer.headers, text: answer.body };
  });
  let isStarted = false;
  const jobs = (name: string) => app.jobs.filter((job) => job.name.includes(name));

  return {
    ...world,
    ...client,
    environment,
    db,
    engine: app.engine,
    server: app.server,
    logLines: lines,
    jobs,
    start() {
      isStarted = true;
      return app.start();
    },

    /** A signed-in wallet that has registered the jar `@slug` and claimed the slug. */
    async creator(slug: string) {
      const session = await client.signIn();
      splitter.createJar({ jarId: `@${slug}`, owner: session.wallet.address });
      await client.expectOk("POST", "/creators/claim", { token: session.token, body: { slug } });
      return { ...session, slug, jarId: `@${slug}` };
    },

    /** Closes a ledger and takes the follower and every consumer to the head. */
    async index() {
      chain.closeLedger();
      // The indexer asks for no wait exactly while it is behind.
      for (let runs = 0; (await app.indexer.runOnce(never)) === 0; runs++) {
        if (runs === 1000) throw new Error("The follower never caught up.");
      }
    },

    /** Hands back the leases that `index()` took, as a server does when it stops. */
    stopIndexing: () => app.indexer.finish(),

    /** Sends everything that is due, and records the results. */
    deliver: () => drain(db, clock, jobs("dispatcher")),

    async close() {
      // Loops that run finish their own jobs, once their calls have been aborted.
      if (!isStarted) await app.indexer.finish();
      await app.close();
      await rpc.close();
      assertAnswersDocumented(app.server);
    },
  };
}
