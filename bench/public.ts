import { Pool } from "undici";
import type { Postgres } from "../scripts/postgres.ts";
import { startRedis } from "../scripts/redis.ts";
import { sendAll } from "./contenders/webhooks.ts";
import { stopChild } from "./harness/child.ts";
import { compare, millisecondsOf, whole } from "./harness/compare.ts";
import { addCreators, slugOf } from "./harness/creators.ts";
import { addHistories } from "./harness/histories.ts";
import { startServer } from "./harness/server.ts";
import { emptyDatabase, setStage } from "./harness/stage.ts";

const CREATORS = 100;
const REQUESTS = 15_000;
const PATHS = ["/creators/:slug", "/resolve/:slug", "/public/:slug/recent"];
const API = new URL("contenders/public-api.ts", import.meta.url);

export async function publicRoutes(postgres: Postgres, scale: number): Promise<void> {
  const count = Math.ceil(REQUESTS * scale);
  const [stage, redis] = [await setStage(), await startRedis()];
  const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
  await addCreators(environment, CREATORS);
  const histories = Array.from({ length: CREATORS }, (_, n) => ({ slug: slugOf(n), tips: 50 }));
  await addHistories(environment, histories);

  const ours = await startServer(environment, [], API);
  const cached = await startServer(environment, [redis.url], API);
  try {
    for (const path of PATHS) {
      // Ours reads each answer again every second, so its rate depends on how many are in demand.
      for (const creators of [CREATORS, 1]) {
        const paths = Array.from({ length: count }, (_, n) =>
          `/api/v1${path}`.replace(":slug", slugOf(n % creators)),
        );
        for (const { origin } of [ours, cached]) await requestRate(origin, paths);
        await compare(
          `${whole(count)} requests for ${path}, with ${creators} in demand`,
          () => requestRate(ours.origin, paths),
          [{ name: "Redis cache", run: () => requestRate(cached.origin, paths), target: 1 }],
        );
      }
    }
  } finally {
    await Promise.all([stopChild(ours.server), stopChild(cached.server)]);
    await Promise.all([redis.stop(), stage.close()]);
  }
}

async function requestRate(origin: string, paths: string[]): Promise<number> {
  const pool = new Pool(origin);
  const elapsed = await millisecondsOf(() =>
    sendAll(paths, async (path) => {
      const { statusCode, body } = await pool.request({ method: "GET", path });
      if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}.`);
      await body.dump();
    }),
  );
  await pool.close();
  return (1000 * paths.length) / elapsed;
}
