import { spawnSync } from "node:child_process";
import { startPostgres } from "./postgres.ts";

// Ctrl-C reaches the tests too; outliving them lets us stop the server.
process.on("SIGINT", () => undefined);

const postgres = await startPostgres({ fsync: "off", max_connections: "300" });
try {
  const { status } = spawnSync("npx", ["vitest", "run", ...process.argv.slice(2)], {
    stdio: "inherit",
    env: { ...process.env, TEST_DATABASE_URL: postgres.url },
  });
  process.exitCode = status ?? 1;
} finally {
  await postgres.stop();
}
