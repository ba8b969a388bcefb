import type { Postgres } from "../scripts/postgres.ts";
import { openStorage } from "../src/cli/storage.ts";
import { publish } from "../src/delivery/events.ts";
import { readSettings, type Environment } from "../src/platform/config/settings.ts";
import { startChild } from "./harness/child.ts";
import { compare, whole } from "./harness/compare.ts";
import { addCreators, slugOf } from "./harness/creators.ts";
import { receivedRate } from "./harness/receiver.ts";
import { emptyDatabase, LEDGERBELL, query, setStage } from "./harness/stage.ts";
import { tipBody } from "./harness/tip-body.ts";

const ENDPOINTS = 100;
const PAGE = 2000;

export async function drain(postgres: Postgres, scale: number): Promise<void> {
  const count = 40_000 * scale;
  const stage = await setStage();

  async function ours(): Promise<number> {
    const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
    const rate = await receivedRate(count, async (url) => {
      await addCreators(environment, ENDPOINTS, url);
      await queueWebhooks(environment, count);
      return startChild(LEDGERBELL, ["serve"], environment);
    });
    const recorded = await query(environment.DATABASE_URL, "select from attempts where success");
    if (recorded.length !== count) throw new Error(`Only ${recorded.length} were recorded.`);
    return rate;
  }

  const bareLoop = new URL("contenders/bare-loop.ts", import.meta.url);
  await compare(`Draining ${whole(count)} webhooks to ${ENDPOINTS} endpoints`, ours, [
    {
      name: "bare undici loop",
      run: () => receivedRate(count, (url) => startChild(bareLoop, [url, String(count)])),
      target: 0.7,
    },
  ]);
  await stage.close();
}

async function queueWebhooks(environment: Environment, count: number): Promise<void> {
  const storage = await openStorage(readSettings(environment));
  for (let first = 0; first < count; first += PAGE) {
    const events = Array.from({ length: Math.min(PAGE, count - first) }, (_, offset) => {
      const n = first + offset;
      const recipient = slugOf(n % ENDPOINTS);
      return { id: `tip-${n}`, type: "tip.received", recipient, payload: tipBody(n) };
    });
    await storage.db.transaction().execute((tx) => publish(tx, "tips", events, new Date()));
  }
  await storage.close();
}
