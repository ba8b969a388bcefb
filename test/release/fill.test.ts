import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { backup } from "../../src/cli/commands/backup.ts";
import { scratchFolder } from "../support/database.ts";
import { KEYS, storeEveryKindOfRow } from "./every-row.ts";
import { answerTo, migrationHashes, rowCounts } from "./manifest.ts";

it("stores a row in every table, and makes a fixture of them", { timeout: 300_000 }, async () => {
  const { app, requests } = await storeEveryKindOfRow();
  const rows = await rowCounts(app.db);
  const empty = Object.keys(rows).filter((table) => rows[table] === 0);
  expect(empty, "Fill these in every-row.ts").toEqual([]);
  const states = await app.db.selectFrom("deliveries").select("state").distinct().execute();
  expect(states.map(({ state }) => state).sort()).toEqual([
    ...["delivered", "digested", "failed", "held", "ready", "waiting"],
  ]);

  // `npm run fixture` sets this, and keeps what is written.
  const folder = process.env.FIXTURE_FOLDER ?? (await scratchFolder());
  vi.spyOn(console, "log").mockImplementation(() => undefined);
  await app.server.listen({ host: "127.0.0.1", port: 0 });
  await backup(app.environment, join(folder, "data.backup"), { force: true });

  const { TIP_SPLITTER_CONTRACT_ID, NOTIFICATIONS_CONTRACT_ID, USDC_CONTRACT_ID } = app.environment;
  const contracts = { TIP_SPLITTER_CONTRACT_ID, NOTIFICATIONS_CONTRACT_ID, USDC_CONTRACT_ID };
  const manifest = {
    now: app.clock(),
    settings: { ...KEYS, ...contracts, API_BASE_URL: app.environment.API_BASE_URL },
    migrations: migrationHashes(),
    rows,
    reads: [],
  };
  for (const request of requests) {
    manifest.reads.push({ ...request, answer: await answerTo(app.server, request) });
  }
  await writeFile(join(folder, "manifest.json"), JSON.stringify(manifest, null, 2));
});
