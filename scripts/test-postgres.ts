import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Daemon } from "./daemon.ts";
import { startPgBouncer } from "./pgbouncer.ts";
import { startPostgres } from "./postgres.ts";
import { startRedis } from "./redis.ts";

// Ctrl-C reaches the tests too; outliving them lets us stop the servers.
process.on("SIGINT", () => undefined);

const POOLED = "--pgbouncer";
const args = process.argv.slice(2);
const servers: Daemon[] = [];

function urlOf(server: Daemon): string {
  servers.unshift(server);
  return server.url;
}

try {
  const TEST_REDIS_URL = urlOf(await startRedis());
  const TEST_DATABASE_URL = urlOf(await startPostgres({ fsync: "off", max_connections: "300" }));
  const TEST_POOLER_URL = args.includes(POOLED)
    ? urlOf(await startPgBouncer(TEST_DATABASE_URL))
    : undefined;
  const tests = spawn("npx", ["vitest", "run", ...args.filter((arg) => arg !== POOLED)], {
    stdio: "inherit",
    env: { ...process.env, TEST_DATABASE_URL, TEST_POOLER_URL, TEST_REDIS_URL },
  });
  await once(tests, "exit");
  process.exitCode = tests.exitCode ?? 1;
} finally {
  for (const server of servers) await server.stop();
}
