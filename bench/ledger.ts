import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../scripts/postgres.ts";
import { readSettings } from "../src/app/settings.ts";
import { LEDGER_INTERVAL } from "../src/sandbox/chain/local-chain.ts";
import { stopChild } from "./harness/child.ts";
import { report, ROUNDS } from "./harness/compare.ts";
import { slugOf, walletOf } from "./harness/creators.ts";
import { setUp } from "./harness/draining.ts";
import { startReceiver } from "./harness/receiver.ts";
import { startServer } from "./harness/server.ts";
import { onServer, setStage, type Store } from "./harness/stage.ts";

const LEDGERS = 8;
const TARGETS = { meanMs: 400, callsPerSecond: 2 };

/** A round mostly waits, so all run at once, each with its own chain, database and server. */
export async function ledger(postgres: Postgres, scale: number): Promise<void> {
  const ledgers = Math.max(2, Math.ceil(LEDGERS * scale));
  const rounds = await Promise.all(
    Array.from({ length: ROUNDS }, async (_, round) => {
      await sleep((round * LEDGER_INTERVAL) / ROUNDS);
      return follow(onServer(postgres, `ledger_${round}`), ledgers);
    }),
  );
  console.log(`\nLedger on RPC to webhook received, over ${ledgers} ledgers of 5 s, with defaults`);
  report(
    "mean",
    rounds.map(({ meanMs }) => meanMs),
    "ms",
    TARGETS.meanMs,
  );
  report(
    "RPC calls",
    rounds.map(({ callsPerSecond }) => callsPerSecond),
    "/s",
    TARGETS.callsPerSecond,
  );
}

async function follow(store: Store, ledgers: number): Promise<typeof TARGETS> {
  const [stage, receiver] = [await setStage(), await startReceiver()];
  const { chain, splitter, rpc } = stage;
  const environment = await setUp(stage, store, { receiver, count: ledgers, creators: 1 });
  const jarId = `@${slugOf(0)}`;
  splitter.createJar({ jarId, owner: walletOf(slugOf(0)) });

  async function tip(): Promise<number> {
    splitter.tip({ from: walletOf("supporter"), jarId, amount: 25_000_000n, message: "Thanks!" });
    chain.closeLedger();
    const closedAt = performance.now();
    await receiver.expect(1);
    return performance.now() - closedAt;
  }
  const calls = (): number => Object.values(rpc.calls).reduce((sum, count) => sum + count, 0);

  const { server } = await startServer(environment);
  try {
    // The second of these ends just after a regular poll, as the last tip will.
    for (let n = 0; n < 2; n++) await tip();
    const [startedAt, callsBefore] = [performance.now(), calls()];
    const step = readSettings(environment).INDEXER_POLL_INTERVAL_MS / ledgers;
    let totalMs = 0;
    for (let n = 0; n < ledgers; n++) {
      // Each ledger closes a step later, so that together they fall evenly between two polls.
      await sleep(startedAt + (n + 1) * LEDGER_INTERVAL + (n + 0.5) * step - performance.now());
      totalMs += await tip();
    }
    const seconds = (performance.now() - startedAt) / 1000;
    // The ends of the span are only known to within a poll's own time.
    const callsPerSecond = Number(((calls() - callsBefore) / seconds).toFixed(2));
    return { meanMs: totalMs / ledgers, callsPerSecond };
  } finally {
    await stopChild(server);
    receiver.close();
    await stage.close();
  }
}
