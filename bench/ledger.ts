import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../scripts/postgres.ts";
import { InvoiceContract } from "../src/sandbox/chain/invoice-contract.ts";
import { LEDGER_INTERVAL } from "../src/sandbox/chain/local-chain.ts";
import { stopChild } from "./harness/child.ts";
import { report, ROUNDS } from "./harness/compare.ts";
import { slugOf, walletOf } from "./harness/creators.ts";
import { setUp } from "./harness/draining.ts";
import { startReceiver } from "./harness/receiver.ts";
import { startServer } from "./harness/server.ts";
import { onServer, setStage, type Store } from "./harness/stage.ts";

const LEDGERS = 24;
const TARGETS = { meanMs: 300, callsPerMinute: 45 };

/** From 4.5 to 5.5 s, spread evenly over any few ledgers and in no steady order. */
const intervalBefore = (n: number): number => LEDGER_INTERVAL + (((n * 0.618) % 1) - 0.5) * 1000;

/** A round mostly waits, so all run at once, each with its own chain, database and server. */
export async function ledger(postgres: Postgres, scale: number): Promise<void> {
  const ledgers = Math.max(2, Math.ceil(LEDGERS * scale));
  const rounds = await Promise.all(
    Array.from({ length: ROUNDS }, async (_, round) => {
      await sleep((round * LEDGER_INTERVAL) / ROUNDS);
      return follow(onServer(postgres, `ledger_${round}`), ledgers);
    }),
  );
  console.log(
    `\nLedger on RPC to webhook received, over ${ledgers} ledgers of 4.5 to 5.5 s, with every product`,
  );
  report(
    "mean",
    rounds.map(({ meanMs }) => meanMs),
    "ms",
    TARGETS.meanMs,
  );
  report(
    "RPC calls",
    rounds.map(({ callsPerMinute }) => callsPerMinute),
    "/min",
    TARGETS.callsPerMinute,
  );
}

async function follow(store: Store, ledgers: number): Promise<typeof TARGETS> {
  const [stage, receiver] = [await setStage(), await startReceiver()];
  const { chain, splitter, rpc } = stage;
  const environment = await setUp(stage, store, { receiver, count: ledgers, creators: 1 });
  const jarId = `@${slugOf(0)}`;
  splitter.createJar({ jarId, owner: walletOf(slugOf(0)) });

  let closedAt = 0;
  async function tip(): Promise<number> {
    splitter.tip({ from: walletOf("supporter"), jarId, amount: 25_000_000n, message: "Thanks!" });
    chain.closeLedger();
    closedAt = performance.now();
    await receiver.expect(1);
    return performance.now() - closedAt;
  }
  const calls = (): number => Object.values(rpc.calls).reduce((sum, count) => sum + count, 0);

  const { server } = await startServer({
    ...environment,
    // On a local network, polling keeps to a fixed interval.
    STELLAR_NETWORK: "testnet",
    NETWORK_PASSPHRASE: chain.passphrase,
    NOTIFICATIONS_CONTRACT_ID: new InvoiceContract(chain).contractId,
  });
  try {
    // Polling falls in with the ledgers once it has seen one close.
    for (let n = 0; n < 2; n++) await tip();
    const [startedAt, callsBefore] = [performance.now(), calls()];
    let totalMs = 0;
    for (let n = 1; n <= ledgers; n++) {
      await sleep(closedAt + intervalBefore(n) - performance.now());
      totalMs += await tip();
    }
    const minutes = (performance.now() - startedAt) / 60_000;
    return { meanMs: totalMs / ledgers, callsPerMinute: (calls() - callsBefore) / minutes };
  } finally {
    await stopChild(server);
    receiver.close();
    await stage.close();
  }
}
