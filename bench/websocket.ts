import { on } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../scripts/postgres.ts";
import { messageFrom, startChild, stopChild } from "./harness/child.ts";
import { median, verdict, whole } from "./harness/compare.ts";
import { addCreators, slugOf, walletOf } from "./harness/creators.ts";
import { startServer } from "./harness/server.ts";
import { emptyDatabase, setStage } from "./harness/stage.ts";

const TIPS = 15;
const TARGET_MS = 250;
const SLUG = slugOf(0);

/**
 * Times run from a frame's `timestamp` until the last client has it. Ours is taken before the tip
 * is stored, so it also counts the transaction.
 */
export async function websocket(postgres: Postgres, scale: number): Promise<void> {
  const clients = Math.ceil(5000 * scale);
  const ours = await ledgerbell(postgres, clients);
  const bare = await bareBroadcast(clients);

  console.log(`\nOne tip to ${whole(clients)} WebSocket clients, ${TIPS} times`);
  console.log(
    `${row("Ledgerbell", ours)}  target ${TARGET_MS} ms for the slowest: ${verdict(Math.max(...ours) <= TARGET_MS)}`,
  );
  console.log(row("bare ws broadcast", bare));
}

function row(name: string, times: number[]): string {
  return `  ${name.padEnd(28)}  median ${median(times)} ms, slowest ${Math.max(...times)} ms`;
}

async function ledgerbell(postgres: Postgres, clients: number): Promise<number[]> {
  const stage = await setStage();
  const { chain, splitter } = stage;
  const environment = {
    ...stage.environment,
    DATABASE_URL: await emptyDatabase(postgres),
    WS_MAX_CONNECTIONS: String(clients),
    WS_MAX_CONNECTIONS_PER_IP: String(clients),
  };
  await addCreators(environment, 1);
  const jarId = `@${SLUG}`;
  splitter.createJar({ jarId, owner: walletOf(SLUG) });
  chain.closeLedger();

  const { server, port } = await startServer(environment);
  try {
    return await timeTips(port, clients, (n) => {
      const message = `Thank you for episode ${n}!`;
      splitter.tip({ from: walletOf("supporter"), jarId, amount: 25_000_000n, message });
      chain.closeLedger();
    });
  } finally {
    await stopChild(server);
    await stage.close();
  }
}

async function bareBroadcast(clients: number): Promise<number[]> {
  const server = startChild(new URL("contenders/bare-broadcast.ts", import.meta.url), []);
  try {
    return await timeTips(await messageFrom<number>(server), clients, (n) => server.send(n));
  } finally {
    await stopChild(server);
  }
}

async function timeTips(
  port: number,
  clients: number,
  tip: (n: number) => void,
): Promise<number[]> {
  const args = [`ws://127.0.0.1:${port}/ws`, String(clients), SLUG];
  const crowd = startChild(new URL("harness/socket-crowd.ts", import.meta.url), args);
  try {
    const times: number[] = [];
    for await (const [report] of on(crowd, "message", { close: ["exit"] })) {
      if (typeof report === "number") times.push(report);
      if (times.length === TIPS) return times;
      await sleep(200);
      tip(times.length);
    }
    throw new Error(`The clients ended after ${times.length} tips.`);
  } finally {
    await stopChild(crowd);
  }
}
