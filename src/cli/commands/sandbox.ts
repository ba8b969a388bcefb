import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type App, createApp } from "../../app/app.ts";
import { sandboxSettings } from "../../app/sandbox-settings.ts";
import { systemClock } from "../../platform/clock.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { createLog } from "../../platform/log.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";
import { Api } from "../../sandbox/api.ts";
import { type Cast, newCast } from "../../sandbox/cast.ts";
import { serveRpc } from "../../sandbox/chain/rpc-server.ts";
import { demoNetwork, runDemo } from "../../sandbox/demo.ts";
import { Director } from "../../sandbox/director.ts";
import { freePort } from "../../sandbox/free-port.ts";
import { openInbox } from "../../sandbox/inbox.ts";
import { localOnly } from "../../sandbox/local-only.ts";
import { sandboxPageRoutes } from "../../sandbox/page-routes.ts";
import { jobRunner } from "../../sandbox/passing-time.ts";
import { readEvents } from "../../sandbox/replay/read-events.ts";
import { survey } from "../../sandbox/replay/recording.ts";
import { replay, replayNetwork } from "../../sandbox/replay/replay.ts";
import { report } from "../../sandbox/replay/report.ts";
import type { Network, Stage } from "../../sandbox/stage.ts";
import { sandboxWebRoutes } from "../../sandbox/web-routes.ts";
import { stopSignal } from "../terminal/until-stopped.ts";

export async function sandbox(
  environment: Environment,
  options: { replay?: string[] },
): Promise<void> {
  const signal = stopSignal();
  if (options.replay === undefined) {
    console.log("Starting with an empty database…");
    return onDemoStage(environment, signal, (director) => runDemo(director, signal));
  }

  const recording = survey(await readEvents(options.replay));
  return onStage({ ...environment, PORT: "0" }, replayNetwork(recording), async (stage, app) => {
    await app.start();
    const { text, problems } = report(recording, await replay(stage, recording, signal));
    console.log(text);
    if (problems.length > 0) {
      throw new OperatorError(["The replay failed:", ...problems].join("\n  - "));
    }
  });
}

/** Runs the product with the sandbox's page and a funded collector, for as long as `play` takes. */
export function onDemoStage(
  environment: Environment,
  stopping: AbortSignal,
  play: (director: Director) => Promise<void>,
): Promise<void> {
  const network = { ...demoNetwork(), cast: newCast() };
  network.chain.accounts.fund(network.cast.collector.publicKey());
  return onStage(environment, network, async (stage, app) => {
    const director = new Director({ ...stage, runJobs: jobRunner(app.jobs) }, stopping);
    sandboxWebRoutes(app.server, network);
    sandboxPageRoutes(app.server, director);
    await app.start();
    await play(director);
  });
}

/** Builds the product on `network` for `play`, which starts it, and leaves nothing behind. */
async function onStage<Given extends Network & { cast?: Cast }>(
  environment: Environment,
  network: Given,
  play: (stage: Stage & Given, app: App) => Promise<void>,
): Promise<void> {
  const { passphrase, clock } = network.chain;
  const { contractId, token } = network.splitter;
  const closers: (() => Promise<void>)[] = [];
  try {
    const dataDir = await mkdtemp(join(tmpdir(), "ledgerbell-sandbox-"));
    closers.push(() => rm(dataDir, { recursive: true, force: true }));
    const rpc = await serveRpc(network.chain);
    closers.push(rpc.close);
    const inbox = await openInbox(clock);
    closers.push(inbox.close);

    // Links are made from the port, so it has to be known before the start.
    const PORT = environment.PORT?.trim() === "0" ? String(await freePort()) : environment.PORT;
    const settings = sandboxSettings(
      { ...environment, PORT },
      {
        ...{ dataDir, rpcUrl: rpc.url, passphrase, contractId, token, cast: network.cast },
        invoiceContractId: network.invoices?.contractId,
        providers: inbox.providerSettings,
      },
    );
    await checkPort(settings.PORT);
    const app = await createApp({ settings, clock, log: createLog(settings) });
    closers.push(() => app.close());
    app.server.addHook("onRequest", localOnly);
    signByRealTime(app);

    const api = new Api(`${settings.API_BASE_URL}/api/v1`);
    await play({ ...network, api, inbox, rpcUrl: rpc.url }, app);
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

/** A receiver compares a signature's time with its own clock, which the sandbox cannot move. */
function signByRealTime({ engine: { webhooks } }: App): void {
  const send = webhooks.send.bind(webhooks);
  webhooks.send = (message) => send(message, systemClock());
}

/** Before the database is built, which takes seconds. */
async function checkPort(port: number): Promise<void> {
  await freePort(port).catch((error: unknown) => {
    if (!messageOf(error).includes("EADDRINUSE")) return;
    throw new OperatorError(
      `Port ${port} is in use. Set PORT to another, or to 0 for any free one.`,
    );
  });
}
