import { once } from "node:events";
import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { Webhook } from "standardwebhooks";
import { describe, expect, it, onTestFinished } from "vitest";
import { startPostgres } from "../../scripts/postgres.ts";
import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { httpClient } from "../support/api-client.ts";
import { startWorld } from "../support/app.ts";
import { createServerDatabase, serverUrl } from "../support/database-server.ts";
import { scratchFolder } from "../support/database.ts";
import { endLeases } from "../support/drain.ts";
import { memoryLog } from "../support/log.ts";
import { runCommand, startServer } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";

async function world() {
  const started = await startWorld();
  onTestFinished(() => started.rpc.close());
  return started;
}

/** A creator with a webhook, and a way to tip them. */
async function creatorOn(server, { chain, splitter }, receiver) {
  const session = await server.signIn();
  splitter.createJar({ jarId: "@alice", owner: session.wallet.address });
  await server.expectOk("POST", "/creators/claim", {
    token: session.token,
    body: { slug: "alice" },
  });
  const webhook = await server.addWebhook(session, receiver.url);
  const tip = (count: number) => {
    for (let n = 0; n < count; n++) {
      splitter.tip({ from: splitter.admin, jarId: "@alice", amount: 10_000_000n, message: `${n}` });
    }
    chain.closeLedger();
  };
  return { ...session, webhook, tip };
}

const distinctIds = (receiver) =>
  new Set(receiver.requests.map(({ headers }) => headers["webhook-id"]));

it("delivers every tip under its first id after a SIGKILL mid-delivery", async () => {
  const stage = await world();
  const receiver = await startReceiver((_request, response) => {
    if (receiver.requests.length <= 40) response.end();
  });
  const first = await startServer(stage.environment);
  const { token, webhook, tip } = await creatorOn(first, stage, receiver);
  tip(200);
  await receiver.waitFor(50);
  first.child.kill("SIGKILL");
  await first.ended;

  const answered = receiver.requests.slice(0, 40);
  const cutOff = receiver.requests.slice(40);
  receiver.respond = (request, response) => {
    answered.push(request);
    response.end();
  };
  const settings = readSettings(stage.environment);
  const app = await createApp({ settings, clock: stage.clock, log: memoryLog().log });
  onTestFinished(() => app.close());
  await endLeases(app.engine.db);
  const second = httpClient(await app.start());
  await expect.poll(() => distinctIds({ requests: answered }).size).toBe(200);

  for (const { headers, body } of cutOff) {
    const again = answered.find(
      (request) => request.headers["webhook-id"] === headers["webhook-id"],
    );
    expect(new Webhook(webhook.secret).verify(again.body, again.headers)).toEqual(JSON.parse(body));
  }
  expect(distinctIds(receiver).size).toBe(200);
  expect(await second.expectOk("GET", "/analytics/totals", { token })).toMatchObject({
    totalTips: 200,
    totalAmountRaw: "2000000000",
  });
});

it("finishes the requests and sends in flight on SIGTERM, and exits cleanly", async () => {
  const stage = await world();
  const open = [];
  const receiver = await startReceiver((_request, response) => open.push(response));
  const server = await startServer(stage.environment);
  const { token, webhook, tip } = await creatorOn(server, stage, receiver);
  tip(1);
  const ping = server.request("POST", `/webhooks/${webhook.id}/ping`, { token });
  await receiver.waitFor(2);

  server.child.kill("SIGTERM");
  await expect.poll(() => server.output).toContain("stopping");
  for (const response of open) response.end("in time");
  expect((await ping).body.delivery).toMatchObject({ success: true, response: "in time" });
  expect((await server.ended).code).toBe(0);

  const next = await startServer(stage.environment);
  const { deliveries } = await next.expectOk("GET", `/webhooks/${webhook.id}/deliveries`, {
    token,
  });
  expect(deliveries).toMatchObject([{ success: true }, { success: true }]);
  const keyFile = await stat(join(stage.environment.DATA_DIR, "secrets", "JWT_SECRET"));
  expect(keyFile.mode & 0o777).toBe(0o600);
});

it("names every bad setting in one message, from the environment and from .env", async () => {
  const folder = await scratchFolder();
  await writeFile(join(folder, ".env"), "JWT_SECRET=too-short\nPORT=3001\n");
  const { code, output } = await runCommand(["serve"], { PORT: "eighty" }, folder).ended;
  expect(code).toBe(1);
  expect(output).toBe(
    "These settings need fixing:\n" +
      "  - PORT must be a whole number from 0 to 65535\n" +
      "  - JWT_SECRET must be at least 32 characters\n",
  );
});

it.skipIf(serverUrl)("refuses a second process on the embedded database", async () => {
  const { environment } = await world();
  const first = await startServer(environment);
  const { code, output } = await runCommand(["migrate"], environment).ended;
  expect([code, output]).toEqual([1, expect.stringContaining("Another process is using")]);
  expect((await first.request("GET", "/health/ready")).status).toBe(200);
});

describe.runIf(serverUrl)("on PostgreSQL", () => {
  it("migrates once when processes start together", async () => {
    const environment = {
      DATA_DIR: await scratchFolder(),
      DATABASE_URL: await createServerDatabase(),
    };
    const runs = await Promise.all([1, 2, 3].map(() => runCommand(["migrate"], environment).ended));
    expect(runs.map(({ code, output }) => `${code} ${output.slice(0, 7)}`).sort()).toEqual([
      "0 Already",
      "0 Already",
      "0 Applied",
    ]);
  });

  it("splits into an API process and a worker", async () => {
    const stage = await world();
    const receiver = await startReceiver();
    const api = await startServer(stage.environment, ["--role", "api"]);
    (await creatorOn(api, stage, receiver)).tip(3);
    expect(stage.rpc.calls.getEvents).toBe(0);

    const worker = await startServer(stage.environment, ["--role", "worker"]);
    await receiver.waitFor(3);
    expect((await worker.request("GET", "/health/ready")).status).toBe(200);
    expect((await worker.request("GET", "/webhooks")).status).toBe(404);
  });

  it("lives through killed connections and a database crash, with a few log lines", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const stage = await world();
    const receiver = await startReceiver();
    const server = await startServer({ ...stage.environment, DATABASE_URL: postgres.url });
    const { token, tip } = await creatorOn(server, stage, receiver);

    tip(500);
    await receiver.waitFor(1);
    const admin = new pg.Client(postgres.url);
    await admin.connect();
    await admin.query(`
      select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'ledgerbell'`);
    await admin.end();
    tip(500);
    await receiver.waitFor(600);
    await postgres.restart("immediate");
    tip(500);

    await expect.poll(() => distinctIds(receiver).size, { timeout: 50_000 }).toBe(1500);
    expect((await server.expectOk("GET", "/analytics/totals", { token })).totalTips).toBe(1500);
    expect(server.output.split("\n").length).toBeLessThan(40);
    server.child.kill("SIGTERM");
    expect(await once(server.child, "exit")).toEqual([0, null]);
  });
});
