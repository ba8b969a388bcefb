import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { startChild, stopChild, whileAlive } from "./harness/child.ts";
import { eachRound, report, whole } from "./harness/compare.ts";
import { addCreators } from "./harness/creators.ts";
import { ENDPOINTS, setUp } from "./harness/draining.ts";
import { addDeliveries } from "./harness/journal.ts";
import { peakMb } from "./harness/memory.ts";
import { startReceiver } from "./harness/receiver.ts";
import {
  countOf,
  emptyDatabase,
  expectCount,
  LEDGERBELL,
  onServer,
  query,
  setStage,
} from "./harness/stage.ts";
import { CREATORS, playTips } from "./harness/tips.ts";

const TARGET_MB = 250;

export async function memory(postgres: Postgres, scale: number): Promise<void> {
  const count = Math.ceil(1_000_000 * scale);
  const [stage, receiver] = [await setStage(), await startReceiver()];
  console.log("\nPeak resident memory of `serve` on PostgreSQL");

  const draining = await eachRound(async () => {
    const backlog = { receiver, count, creators: ENDPOINTS };
    const environment = await setUp(stage, onServer(postgres), backlog);
    await addDeliveries(environment, backlog);
    const peak = await peakOfServer(environment, receiver.expect(count));
    expectCount("attempts were recorded", await countOf(environment, "attempts"), count);
    return peak;
  });
  report(`draining ${whole(count)} webhooks`, draining, "MB", TARGET_MB);
  receiver.close();

  playTips(stage, count);
  const indexing = await eachRound(async () => {
    const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
    await addCreators(environment, CREATORS);
    return peakOfServer(environment, untilAnnounced(environment.DATABASE_URL, count));
  });
  report(`indexing ${whole(count)} map-shaped tips`, indexing, "MB", TARGET_MB);
  await stage.close();
}

function peakOfServer(environment: Environment, done: Promise<unknown>): Promise<number> {
  const server = startChild(LEDGERBELL, ["serve"], environment);
  return peakMb(server, whileAlive(server, done)).finally(() => stopChild(server));
}

async function untilAnnounced(url: string, count: number): Promise<void> {
  for (let seconds = 0; seconds < 60 + count / 1000; seconds++) {
    await sleep(1000);
    if ((await query(url, `select from event_counter where last_seq = ${count}`))[0]) return;
  }
  throw new Error("Not every tip was announced.");
}
