import { spawnSync } from "node:child_process";
import { startPostgres } from "./postgres.ts";
import { startRedis } from "./redis.ts";

// Ctrl-C reaches the tests too; outliving them lets us stop the servers.
process.on("SIGINT", () => undefined);

const redis = await startRedis();
try {
  const postgres = await startPostgres({ fsync: "off", max_connections: "300" });
  const { status } = spawnSync("npx", ["vitest", "run", ...process.argv.slice(2)], {
    stdio: "inherit",
    env: { ...process.env, TEST_DATABASE_URL: postgres.url, TEST_REDIS_URL: redis.url },
  });
  process.exitCode = status ?? 1;
  await postgres.stop();
} finally {
  await redis.stop();
}
