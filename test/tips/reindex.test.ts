import { describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { setAside } from "../../src/chain/set-aside.ts";
import { createApp } from "../../src/app/app.ts";
import { reindex } from "../../src/cli/commands/reindex.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { catchUp } from "../chain/world.ts";
import { apiClient } from "../support/api-client.ts";
import { startWorld } from "../support/app.ts";
import { memoryLog } from "../support/log.ts";
import { runCommand, startServer } from "../support/process.ts";
import { claim, someToken, someWallet, totalOf } from "./world.ts";

const onServer = inject("template").DATABASE_URL !== undefined;

/** A server on `environment` for the length of `work`, caught up with the chain before it. */
async function serving(environment, work) {
  const settings = readSettings(environment);
  const app = await createApp({ settings, clock: () => new Date(), log: memoryLog().log });
  const follower = app.indexer;
  const client = apiClient(async ({ method, path, headers, body }) => {
    const answer = await app.server.inject({ method, url: path, headers, payload: body });
    return { status: answer.statusCode, headers: answer.headers, text: answer.body };
  });
  const { db } = app.engine;
  const announced = async () =>
    (await db.selectFrom("events").select("id").orderBy("seq").execute()).map(({ id }) => id);
  try {
    await catchUp(follower);
    return await work({ ...client, db, announced, index: () => catchUp(follower) });
  } finally {
    await follower.finish();
    await app.close();
  }
}

async function run(environment, options) {
  const print = vi.spyOn(console, "log").mockImplementation(() => undefined);
  try {
    await reindex({ ...environment, LOG_LEVEL: "silent" }, options);
    return print.mock.calls.join("\n");
  } finally {
    print.mockRestore();
  }
}

const eventsOf = (chain, { contractId }) =>
  [...chain.history.eventsAfter("")].filter((event) => event.contractId === contractId);

const deployed = (chain) => new TipSplitter(chain).contractId;

function tipOn(chain, splitter, ...amounts: bigint[]) {
  for (const amount of amounts) {
    splitter.tip({ from: someWallet(), jarId: "@alice", amount });
    chain.closeLedger();
  }
}

/** Alice has claimed her jar, and a first tip of 1 is in her books. */
async function setUp() {
  const { chain, splitter, rpc, environment: base } = await startWorld();
  onTestFinished(() => rpc.close());
  const environment = { ...base, INDEXER_POLL_LIMIT: "2", INDEXER_POLL_INTERVAL_MS: "60000" };
  const tip = (...amounts) => tipOn(chain, splitter, ...amounts);
  const alice = await serving(environment, async (app) => {
    const session = await app.signIn();
    splitter.createJar({ jarId: "@alice", owner: session.wallet.address });
    await claim(app, session, "alice");
    tip(1n);
    await app.index();
    return session;
  });
  return { chain, splitter, environment, alice, tip };
}

describe("--from", () => {
  test("fills a gap from a node with more history, and announces only what is new", async () => {
    const { chain, splitter, environment, alice, tip } = await setUp();
    const archive = new LocalChain();
    new TipSplitter(archive, { contractId: splitter.contractId });
    tip(10n, 100n, 1000n);
    const events = eventsOf(chain, splitter);
    archive.load(events);
    const node = await serveRpc(archive);
    onTestFinished(() => node.close());
    chain.forgetBefore(chain.latestLedger);

    await serving(environment, async (app) => {
      expect(await totalOf(app, alice)).toBe("1001");
      await app.db.deleteFrom("events").execute();
    });
    expect(await run(environment, { from: "1" })).toMatch(
      /from ledger 1004, the oldest that RPC has.*still unread: 1002 to 1003/s,
    );
    const output = await run({ ...environment, SOROBAN_RPC_URL: node.url }, { from: " 1,000 " });
    expect(output).toMatch(/from ledger 1000\.\nRead up to ledger 1004/);

    await serving(environment, async (app) => {
      expect(await totalOf(app, alice)).toBe("1111");
      expect(await app.announced()).toEqual([events[2].id, events[3].id]);
      expect((await app.expectOk("GET", "/health/indexer")).gaps).toEqual([]);
    });
  });

  test("gives up on a gap when told to", async () => {
    const { chain, environment, tip } = await setUp();
    tip(10n, 100n, 1000n);
    chain.forgetBefore(chain.latestLedger);
    const gaps = () =>
      serving(environment, async (app) => (await app.request("GET", "/health/indexer")).body.gaps);
    expect(await gaps()).toHaveLength(1);
    expect(await run(environment, { acceptGaps: true })).toContain(
      "Gave up on ledgers 1002 to 1003.",
    );
    expect(await gaps()).toEqual([]);
  });

  test("retries kept events from any ledger, and never skips ahead", async () => {
    const { chain, splitter, environment, alice, tip } = await setUp();
    tip(10n, 100n);
    const event = eventsOf(chain, splitter).at(-2);
    await serving(environment, async ({ db }) => {
      // As an older release would have left it.
      await db.deleteFrom("tips").where("eventId", "=", event.id).execute();
      const broken = { ...event, id: event.id.replace(/.$/, "9"), value: "AAAA" };
      const kept = [event, broken].map((each) => ({ entry: each, reason: "unknown layout" }));
      await setAside(db, { stream: "tips", consumer: "payments" }, kept);
    });
    tip(1000n, 10_000n);

    const output = await run(environment, { from: String(chain.latestLedger) });
    expect(output).toContain("still do not decode: 1.");
    const { tips } = await serving(environment, (app) =>
      app.expectOk("GET", "/analytics/recent", alice),
    );
    expect(tips.map(({ amount }) => amount)).toEqual(["10000", "1000", "100", "10", "1"]);
  });

  test("refuses what is no ledger, before it opens anything", async () => {
    await expect(reindex({}, {})).rejects.toThrow("--from LEDGER, --new-contract, or both");
    for (const from of ["", "abc", "-5", "1.5", "1e3", "99999999999"]) {
      await expect(reindex({}, { from })).rejects.toThrow("--from must be a ledger number");
    }
  });

  test.runIf(onServer)("takes over from a running server, and hands back", async () => {
    const { chain, environment, alice, tip } = await setUp();
    const server = await startServer({ ...environment, INDEXER_POLL_INTERVAL_MS: "5" });
    let tipped = 1;
    function tipOnce() {
      tip(1n);
      tipped++;
    }
    const tipping = setInterval(tipOnce, 100);
    onTestFinished(() => clearInterval(tipping));
    const { code } = await runCommand(["reindex", "--from", "1000"], environment).ended;
    clearInterval(tipping);
    tipOnce();

    expect(code).toBe(0);
    await expect.poll(() => totalOf(server, alice), { timeout: 20_000 }).toBe(String(tipped));
    const { unreadCount } = await server.expectOk("GET", "/notifications", alice);
    expect(unreadCount).toBe(tipped);
    await expect(
      run({ ...environment, TIP_SPLITTER_CONTRACT_ID: deployed(chain) }, { newContract: true }),
    ).rejects.toThrow("Stop every server");
    expect(await totalOf(server, alice)).toBe(String(tipped));
  });
});

describe("--new-contract", () => {
  const pastAmounts = async ({ db }) =>
    (await db.selectFrom("pastTips").select(["contractId", "amount"]).execute()).map(Object.values);

  test("refuses a slip, starts new books, and announces nothing again on a return", async () => {
    const { chain, splitter, environment, alice } = await setUp();
    const to = (id) => ({ ...environment, TIP_SPLITTER_CONTRACT_ID: id });
    const newContract = true;
    for (const [settings, options, reason] of [
      [environment, { newContract }, "has not been reset"],
      [to(someToken()), { newContract }, "get_token failed"],
      [to(deployed(chain)), { newContract, from: "5000" }, "has only ledgers 1000 to 1001"],
      [to(deployed(chain)), { from: "1000" }, "--new-contract"],
    ]) {
      await expect(run(settings, options)).rejects.toThrow(reason);
    }

    const next = new TipSplitter(chain);
    next.createJar({ jarId: "@alice", owner: alice.wallet.address });
    tipOn(chain, next, 20n);
    const switched = to(next.contractId);

    // The first tip is still there to be set aside, so no refusal has changed anything.
    expect(await run(switched, { newContract: true })).toContain("past_tips: 1.");
    await serving(switched, async (app) => {
      expect(await totalOf(app, alice)).toBe("20");
      expect((await app.expectOk("GET", "/analytics/earnings", alice)).totalEarnedRaw).toBe("20");
      expect(await pastAmounts(app)).toEqual([[splitter.contractId, 1n]]);
    });

    await run(environment, { newContract: true });
    await serving(environment, async (app) => {
      expect(await totalOf(app, alice)).toBe("1");
      expect(await app.announced()).toHaveLength(2);
    });
  });

  test("after a reset, gives a tip whose event id repeats an id of its own", async () => {
    const { splitter, environment, alice } = await setUp();
    const chain = new LocalChain();
    const again = new TipSplitter(chain, { contractId: splitter.contractId });
    const node = await serveRpc(chain);
    onTestFinished(() => node.close());
    again.createJar({ jarId: "@alice", owner: alice.wallet.address });
    tipOn(chain, again, 20n);
    const reset = { ...environment, SOROBAN_RPC_URL: node.url };

    await run(reset, { newContract: true });
    await serving(reset, async (app) => {
      const { id, txHash } = eventsOf(chain, again).at(-1);
      const newId = `${id}-${txHash.slice(0, 8)}`;
      expect(await app.announced()).toEqual([id, newId]);
      const { tips } = await app.expectOk("GET", "/analytics/recent", alice);
      expect(tips).toMatchObject([{ id: newId, amount: "20" }]);
      await app.expectOk("PATCH", `/creators/tips/${newId}/message`, {
        ...alice,
        body: { hidden: true },
      });
      expect(await pastAmounts(app)).toEqual([[splitter.contractId, 1n]]);
    });
  });
});
