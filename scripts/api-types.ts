import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import openapiTypes, { astToString } from "openapi-typescript";
import { createApp } from "../src/app/app.ts";
import { readSettings } from "../src/app/settings.ts";
import { systemClock } from "../src/platform/clock.ts";
import { createLog } from "../src/platform/log.ts";
import { demoNetwork } from "../src/sandbox/demo.ts";
import { Director } from "../src/sandbox/director.ts";
import { sandboxPageRoutes } from "../src/sandbox/page-routes.ts";
import type { DemoStage } from "../src/sandbox/stage.ts";
import { sandboxWebRoutes } from "../src/sandbox/web-routes.ts";

// Writes the web app's types from the OpenAPI document of an app that has every product on.
// The app is never started, so it listens nowhere and calls nothing.
const network = demoNetwork();
const dataDir = await mkdtemp(join(tmpdir(), "ledgerbell-types-"));
const settings = readSettings({
  DATA_DIR: dataDir,
  LOG_LEVEL: "silent",
  STELLAR_NETWORK: "local",
  TIP_SPLITTER_CONTRACT_ID: network.splitter.contractId,
  USDC_CONTRACT_ID: network.splitter.token,
  NOTIFICATIONS_CONTRACT_ID: network.splitter.contractId,
});
const app = await createApp({ settings, clock: systemClock, log: createLog(settings) });
try {
  sandboxWebRoutes(app.server, network);
  // No handler runs, so they need nothing to direct.
  sandboxPageRoutes(app.server, new Director({} as DemoStage, AbortSignal.abort()));
  await app.server.ready();
  const document = JSON.stringify(app.server.swagger());
  const types = await openapiTypes(document, { defaultNonNullable: false });
  await writeFile(new URL("../web/api/schema.d.ts", import.meta.url), astToString(types));
} finally {
  await app.close();
  await rm(dataDir, { recursive: true });
}
