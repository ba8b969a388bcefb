import Fastify from "fastify";
import { serializerCompiler } from "fastify-type-provider-zod";
import { Registry } from "prom-client";
import { describe, expect, it, onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { indexerHealthRoutes } from "../../src/chain/health-routes.ts";
import { registerChainMetrics } from "../../src/chain/monitoring.ts";
import { catchUp, connect, running, useWorlds } from "./world.ts";

const createWorld = useWorlds();

/** The reports of a process that does not follow the chain itself. */
async function observedWorld() {
  const world = await createWorld();
  const server = Fastify().setSerializerCompiler(serializerCompiler);
  onTestFinished(() => server.close());
  indexerHealthRoutes(server, {
    ...world,
    settings: readSettings({}),
    rpc: connect([world.node.url]),
  });
  const registry = new Registry();
  registerChainMetrics(registry, world);
  return {
    ...world,
    health: async () => (await server.inject("/health/indexer")).json(),
    async metrics() {
      const gauges = await registry.getMetricsAsJSON();
      return Object.fromEntries(gauges.map(({ name, values }) => [name, values[0].value]));
    },
  };
}

describe("indexer health and metrics", () => {
  it("report a follower that has not run yet", async () => {
    const { health } = await observedWorld();
    expect(await health()).toMatchObject({
      cursorLedger: 0,
      chainHead: { status: "known", ledger: 1000 },
      lastSuccessfulPollAt: null,
      lastError: null,
    });
  });

  it("report progress, gaps and undecoded events without calling RPC", async () => {
    const { chain, clock, splitter, node, follower, health, metrics } = await observedWorld();
    chain.submit([{ contractId: splitter.contractId, topic: ["AAAA"], value: "" }]);
    chain.closeLedger();
    await catchUp(follower({ startLedger: 900 }));
    const calls = { ...node.calls };
    const ts = clock().toISOString();
    expect(await health()).toEqual({
      level: "warning",
      problems: [expect.stringContaining("900 to 999"), expect.stringContaining("1 event")],
      lagSeconds: 0,
      cursorLedger: 1001,
      chainHead: { status: "known", ledger: 1001 },
      gap: 0,
      lastSuccessfulPollAt: ts,
      lastError: null,
      gaps: [{ fromLedger: 900, toLedger: 999, foundAt: ts }],
      undecodedEvents: 1,
      waitingEvents: 0,
      ts,
    });
    expect(await metrics()).toEqual({
      novatip_indexer_cursor_ledger: 1001,
      novatip_indexer_lag_ledgers: 0,
      novatip_indexer_last_successful_poll_timestamp: clock().getTime() / 1000,
      ledgerbell_indexer_gaps: 1,
      ledgerbell_indexer_undecoded_events: 1,
      ledgerbell_indexer_waiting_events: 0,
    });
    expect(node.calls).toEqual(calls);
  });

  it("show how far behind a follower is, until it has caught up", async () => {
    const { chain, follower, health, metrics } = await observedWorld();
    chain.skipLedgers(15_000);
    const following = follower();
    await following.runOnce(running);
    expect(await health()).toMatchObject({ cursorLedger: 10_999, gap: 5001 });
    expect(await metrics()).toMatchObject({ novatip_indexer_lag_ledgers: 5001 });
    await catchUp(following);
    expect(await health()).toMatchObject({ cursorLedger: 16_000, gap: 0 });
  });

  it("show a growing lag and no key while RPC is down, at one call for all callers", async () => {
    const { clock, node, follower, health, metrics } = await observedWorld();
    const following = follower({ urls: [`${node.url}/secretkey`] });
    await catchUp(following);
    node.faults.failNext({ rpcError: { code: -32000, message: "secretkey expired" } });
    await expect(following.runOnce(running)).rejects.toThrow();
    for (const lag of [120, 240]) {
      clock.advance(600_000);
      expect(await metrics()).toMatchObject({ novatip_indexer_lag_ledgers: lag });
    }

    node.faults.failNext("hang", { times: Infinity });
    const before = node.calls.getHealth;
    for (const reply of await Promise.all(Array.from({ length: 20 }, health))) {
      expect(reply).toMatchObject({
        chainHead: { status: "unknown" },
        gap: null,
        lastError: 'Stellar RPC getEvents failed: node 1 answered -32000 "[hidden] expired".',
      });
    }
    expect(node.calls.getHealth).toBe(before + 1);
  });
});
