import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemClock } from "../platform/clock.ts";
import type { Environment } from "../platform/config/settings.ts";
import { createLog } from "../platform/log.ts";
import { messageOf, OperatorError } from "../platform/operator-error.ts";
import { Api } from "../sandbox/api.ts";
import { serveRpc } from "../sandbox/chain/rpc-server.ts";
import { demoNetwork, runDemo } from "../sandbox/demo.ts";
import { openInbox } from "../sandbox/inbox.ts";
import { localOnly } from "../sandbox/local-only.ts";
import { readEvents } from "../sandbox/replay/read-events.ts";
import { survey } from "../sandbox/replay/recording.ts";
import { replay, replayNetwork } from "../sandbox/replay/replay.ts";
import { report } from "../sandbox/replay/report.ts";
import { sandboxSettings } from "../sandbox/settings.ts";
import type { Network, Stage } from "../sandbox/stage.ts";
import { sandboxWebRoutes } from "../sandbox/web-routes.ts";
import { createApp, type App } from "./app.ts";
import { untilStopped } from "./until-stopped.ts";

export async function sandbox(
  environment: Environment,
  options: { replay?: string[] },
): Promise<void> {
  const stopping = new AbortController();
  void untilStopped().then(() => stopping.abort());

  if (options.replay === undefined) {
    console.log("Starting with an empty database…");
    return onStage(environment, demoNetwork(), (stage) => runDemo(stage, stopping.signal));
  }

  const recording = survey(await readEvents(options.replay));
  return onStage({ ...environment, PORT: "0" }, replayNetwork(recording), async (stage) => {
    const { text, problems } = report(recording, await replay(stage, recording, stopping.signal));
    console.log(text);
    if (problems.length > 0) {
      throw new OperatorError(["The replay failed:", ...problems].join("\n  - "));
    }
  });
}

/** Runs the product on `network` for as long as `play` takes, and leaves nothing behind. */
async function onStage<Given extends Network>(
  environment: Environment,
  network: Given,
  play: (stage: Stage & Given) => Promise<void>,
): Promise<void> {
  const { passphrase } = network.chain;
  const { contractId, token } = network.splitter;
  const closers: (() => Promise<void>)[] = [];
  try {
    const dataDir = await mkdtemp(join(tmpdir(), "ledgerbell-sandbox-"));
    closers.push(() => rm(dataDir, { recursive: true, force: true }));
    const rpc = await serveRpc(network.chain);
    closers.push(rpc.close);
    const inbox = await openInbox();
    closers.push(inbox.close);

    const providers = inbox.providerSettings;
    const wiring = { dataDir, rpcUrl: rpc.url, passphrase, contractId, token, providers };
    const invoiceContractId = network.invoices?.contractId;
    const settings = sandboxSettings(environment, { ...wiring, invoiceContractId });
    const app = await createApp({ settings, clock: systemClock, log: createLog(settings) });
    closers.push(() => app.close());
    app.server.addHook("onRequest", localOnly);
    sandboxWebRoutes(app.server, network);

    // Links in mail need the port, which is not known before the start when PORT is 0.
    settings.API_BASE_URL = await start(app);
    settings.APP_BASE_URL = settings.API_BASE_URL;
    const api = new Api(`${settings.API_BASE_URL}/api/v1`);
    await play({ ...network, api, inbox, rpcUrl: rpc.url });
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

function start(app: App): Promise<string> {
  return app.start().catch((error: unknown) => {
    if (!messageOf(error).includes("EADDRINUSE")) throw error;
    throw new OperatorError(
      `Port ${app.engine.settings.PORT} is in use. Set PORT to another, or to 0 for any free one.`,
    );
  });
}
