import type { Postgres } from "../scripts/postgres.ts";
import { stopChild } from "./harness/child.ts";
import { eachRound, report } from "./harness/compare.ts";
import { addCreators } from "./harness/creators.ts";
import { addDeliveries, tallyDeliveries } from "./harness/journal.ts";
import { startServer } from "./harness/server.ts";
import { embeddedStore, onServer, setStage } from "./harness/stage.ts";

export async function start(postgres: Postgres, scale: number): Promise<void> {
  const stage = await setStage();
  const data = { count: Math.ceil(10_000 * scale), creators: 100 };
  console.log("\nFrom the start of the process to ready, on existing data");
  for (const [name, store, targetMs] of [
    ["PostgreSQL", onServer(postgres), 1500],
    ["embedded database", embeddedStore, 3000],
  ] as const) {
    const environment = { ...stage.environment, ...(await store()) };
    await addCreators(environment, data.creators, "http://127.0.0.1");
    await addDeliveries(environment, data, "delivered");
    await tallyDeliveries(environment);
    const times = await eachRound(async () => {
      const startedAt = performance.now();
      const { server } = await startServer(environment);
      const elapsed = performance.now() - startedAt;
      await stopChild(server);
      return elapsed;
    });
    report(name, times, "ms", targetMs);
  }
  await stage.close();
}
