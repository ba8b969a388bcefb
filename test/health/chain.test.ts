import fs from "node:fs/promises";
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { examine } from "../../src/cli/commands/doctor/doctor.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { LEDGERS_A_DAY, never, startShop } from "../billing/shop.ts";
import { serverUrl } from "../support/database-server.ts";
import { scratchFolder } from "../support/database.ts";
import { someToken } from "../tips/world.ts";
import { shown, WATCHED } from "./shown.ts";

const contractId = someToken();
const app = await startShop({ ...WATCHED, NOTIFICATIONS_CONTRACT_ID: contractId });
const { chain, clock, splitter } = app;
const { faults } = app.rpc;
new InvoiceContract(chain, { contractId });
// So that `doctor` can ask it for a copy of the embedded database.
await app.server.listen({ host: "127.0.0.1", port: 0 });
afterAll(app.close);

beforeEach(async () => {
  faults.clear();
  chain.lifetimes.clear();
  chain.passTime(HOUR);
  await app.index();
});

async function poll() {
  for (const follower of app.jobs("follower")) await follower.runOnce(never).catch(() => undefined);
}

describe("an indexer", () => {
  it.each([
    ["head", () => faults.stallHead()],
    ["cursor", () => (faults.stuckCursor = true)],
  ])(
    "is red everywhere when its node's %s stands, and the server stays ready",
    async (_, stall) => {
      expect(await shown(app, "tips_indexer")).toMatch(/^ok/);
      stall();
      chain.passTime(6 * HOUR);
      await poll();

      for (const [name, path] of [
        ["tips", "/api/v1"],
        ["invoices", "/api/invoices"],
      ]) {
        expect(await shown(app, `${name}_indexer`)).toMatch(/^fault: It is 6 hours behind/);
        const indexer = await app.expectOk("GET", `${path}/health/indexer`, { root: true });
        expect(indexer.level).toBe("fault");
        expect(indexer.lagSeconds).toBeGreaterThanOrEqual(6 * 3600);
      }
      for (const path of ["/health", "/health/live", "/health/ready"]) {
        expect((await app.expectOk("GET", path)).status).toBe("ok");
      }

      faults.clear();
      await app.index();
      expect(await shown(app, "tips_indexer")).toMatch(/^ok/);
    },
  );

  it("that no process runs is red to doctor too", { timeout: 120_000 }, async () => {
    chain.passTime(HOUR);
    expect(await shown(app, "tips_indexer")).toMatch(/^fault: .*No process is reading the chain/);
    expect((await examine(app.environment, {}, clock))["Tips indexer"]).toMatchObject([
      { level: "fault", text: expect.stringContaining("No process is reading the chain") },
    ]);
  });

  it("is logged once while its trouble lasts", async () => {
    await shown(app, "tips_indexer");
    const before = app.logLines.length;
    for (let hours = 0; hours < 3; hours++) {
      chain.passTime(HOUR);
      await shown(app, "tips_indexer");
    }
    expect(app.logLines.slice(before).filter((line) => line.includes("tips_indexer"))).toHaveLength(
      1,
    );
  });
});

describe("a contract", () => {
  const inDays = (days) => chain.latestLedger + days * LEDGERS_A_DAY;

  it("whose code nears archival says how to extend it, and is green soon after", async () => {
    chain.lifetimes.set(splitter.contractId, { instance: inDays(90), code: inDays(10) });
    const command = /stellar contract extend --wasm-hash [0-9a-f]{64} --ledgers-to-extend/;
    const words = await shown(app, "tips_contract");
    expect(words).toMatch(/^warning: .*Its code will be archived in about 10 days/);
    expect(words).toMatch(command);
    const noData = { ...app.environment, DATABASE_URL: "", DATA_DIR: await scratchFolder() };
    expect(JSON.stringify((await examine(noData, {}))["Tip-splitter"])).toMatch(command);

    chain.lifetimes.set(splitter.contractId, { instance: inDays(90), code: inDays(30) });
    clock.advance(MINUTE);
    expect(await shown(app, "tips_contract")).toMatch(/^ok/);
  });

  it("whose instance is about to be archived, or is, is a fault", async () => {
    chain.lifetimes.set(contractId, { instance: inDays(1), code: inDays(90) });
    expect(await shown(app, "invoices_contract")).toMatch(`extend --id ${contractId}`);
    chain.passTime(2 * DAY);
    expect(await shown(app, "invoices_contract")).toMatch(/^fault: .*is archived.*restore --id/);
  });

  it("is not taken for missing when a node fails to read it", async () => {
    await shown(app, "tips_contract");
    clock.advance(2 * HOUR);
    const simulationError = "HostError: Error(Storage, MissingValue)";
    faults.failNext({ simulationError }, { method: "simulateTransaction", times: Infinity });
    expect(await shown(app, "tips_contract")).toMatch(/^ok/);
  });

  it("costs RPC nothing however often health is asked, and is not blamed for an outage", async () => {
    await shown(app, "tips_contract");
    const calls = { ...app.rpc.calls };
    await shown(app, "tips_contract");
    expect(app.rpc.calls).toEqual(calls);

    faults.failNext({ httpStatus: 503 }, { times: Infinity });
    clock.advance(2 * HOUR);
    expect(await shown(app, "tips_contract")).toMatch(/^ok/);
  });
});

it("shows a charge that is held for its fee, until it is collected", async () => {
  await (await app.newMerchant()).subscribe();
  chain.passTime(DAY);
  await app.follow();
  await app.run(app.newCollector({ COLLECT_MAX_FEE: 1000n }));
  expect(await shown(app, "collector")).toMatch(/^fault: .*holds up 1 charge.*contract extend/);
  expect(await app.expectOk("GET", "/health/collector")).toMatchObject({
    status: "failing",
    problem: "fee_too_high",
  });

  chain.passTime(10 * MINUTE);
  await app.follow();
  await app.run();
  expect(await shown(app, "collector")).toMatch(/^ok/);
});

it("shows requests through a proxy that is not trusted, for an hour", async () => {
  expect(await shown(app, "proxy")).toMatch(/^ok/);
  await app.request("GET", "/health", { headers: { "x-forwarded-for": "203.0.113.9" } });
  await expect.poll(() => shown(app, "proxy")).toMatch(/^warning: .*Set TRUST_PROXY/);
  clock.advance(2 * HOUR);
  expect(await shown(app, "proxy")).toMatch(/^ok/);
});

it.skipIf(serverUrl).each([
  [300, /^warning: .*only 300 MB free/],
  [40, /^fault: .*only 40 MB free/],
])("warns of an embedded database's disk with %i MB left", async (megabytes, words) => {
  const statfs = vi.spyOn(fs, "statfs").mockResolvedValue({ bsize: 4096, bavail: megabytes * 256 });
  onTestFinished(() => statfs.mockRestore());
  expect(await shown(app, "disk")).toMatch(words);
});

it("gives reasons to the operator alone", async () => {
  expect((await app.request("GET", "/api/admin/checks", { root: true })).status).toBe(401);
});
