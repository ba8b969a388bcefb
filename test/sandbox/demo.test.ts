import { request } from "undici";
import { expect, test } from "vitest";
import { HOUR } from "../../src/platform/clock.ts";
import { sandboxSettings } from "../../src/app/sandbox-settings.ts";
import { demoNetwork } from "../../src/sandbox/demo.ts";
import { startReceiver } from "../support/receiver.ts";
import { ledgerbell } from "./command.ts";

test("tips a demo creator, answers only local callers, and leaves nothing behind", async () => {
  const realNode = await startReceiver();
  const real = { SOROBAN_RPC_URL: realNode.url, RESEND_BASE_URL: realNode.url };
  const run = await ledgerbell(["sandbox"], { PORT: "0", ...real });
  await expect.poll(() => run.output.stdout, { timeout: 55_000 }).toMatch(/tip.received.*verified/);
  const printed = (pattern) => pattern.exec(run.output.stdout)[1];
  const [api, inbox, chain] = [/API +(\S+)/, /Inbox +(\S+)/, /Chain +(\S+)/].map(printed);

  const headers = { authorization: `Bearer ${printed(/TOKEN=(\S+)/)}` };
  const { webhooks } = await (await fetch(inbox)).json();
  const { tips } = await (await fetch(`${api}/analytics/recent`, { headers })).json();
  const firstTip = webhooks.findLast(({ to }) => to === "demo");
  expect(firstTip).toMatchObject({
    verified: true,
    body: { event: "tip.received", jarId: "@demo" },
  });
  expect(tips.map(({ id }) => id)).toContain(firstTip.body.id);
  expect(run.output.stdout).toContain(`${firstTip.body.amount} USDC from`);

  await expect.poll(() => run.output.stdout).toMatch(/ mail +'.*You received/);
  await expect.poll(() => run.output.stdout).toMatch(/ text +'.*you received/);
  const { mails, texts } = await (await fetch(inbox)).json();
  expect(mails.at(-1).subject).toContain("Confirm");
  expect(texts[0]).toMatchObject({ to: "+14155550100" });
  const unsubscribe = mails[0].headers["List-Unsubscribe"].slice(1, -1);
  expect(await (await fetch(unsubscribe)).text()).toContain("<button>Unsubscribe</button>");

  await expect.poll(() => run.output.stdout).toMatch(/'invoice_submitted'.* signatures verified/);
  const { origin } = new URL(printed(/Open +(\S+)/));
  const read = async (path) => (await fetch(origin + path, { headers })).json();
  const { user } = await read("/api/v1/auth/me");
  const { subscriptions } = await read(`/api/invoices/subscriptions/${user.wallet}`);
  expect(subscriptions.map(({ confirmed }) => confirmed)).toEqual([true, true, true]);

  expect((await read("/api/v1/config")).appUrl).toBe(origin);
  expect((await read("/api/v1/analytics/totals")).totalTips).toBeGreaterThan(40);
  expect((await read("/v1/mandates?status=active")).data).toHaveLength(2);
  expect(Math.abs(Date.parse((await read("/api/v1/sandbox/state")).now) - Date.now())).toBeLessThan(
    HOUR,
  );
  // The history was sent to nobody.
  expect(run.output.stdout.match(/tip.received/g).length).toBeLessThan(10);

  const status = async (url, headers) => (await request(url, { headers })).statusCode;
  for (const url of [`${api}/health`, inbox, chain]) {
    expect(await status(url, { origin: "https://site.example" })).toBe(403);
    expect(await status(url, { origin: "null" })).toBe(403);
    expect(await status(url, { host: "localhost.site.example" })).toBe(403);
  }
  expect(await status(`${api}/health`, { origin: "http://localhost:3000" })).toBe(200);
  for (const path of ["operator", "creator", "tips", "invoices", "time"]) {
    for (const headers of [
      { origin: "http://localhost:3000" },
      { "sec-fetch-site": "cross-site" },
    ]) {
      const { statusCode } = await request(`${api}/sandbox/${path}`, { method: "POST", headers });
      expect(statusCode, path).toBe(403);
    }
  }
  expect(await status(`${api}/sandbox/inbox`, { "sec-fetch-site": "same-site" })).toBe(403);

  expect(await run.dataFolders()).toHaveLength(1);
  run.child.kill("SIGINT");
  expect(await run.ended).toMatchObject({ code: 0, stderr: "" });
  expect(run.output.stdout).not.toContain('"level"');
  expect(await run.dataFolders()).toEqual([]);
  expect(realNode.requests).toEqual([]);
});

test("says that its port is in use", async () => {
  const { port } = new URL((await startReceiver()).url);
  const run = await ledgerbell(["sandbox"], { PORT: port });
  const { code, stderr } = await run.ended;
  expect(stderr).toContain(`Port ${port} is in use.`);
  expect(code).toBe(1);
  expect(await run.dataFolders()).toEqual([]);
});

test("takes tuning from the environment, and nothing that is real", () => {
  const { chain, splitter } = demoNetwork();
  const { contractId, token } = splitter;
  const rpcUrl = "http://127.0.0.1:8000";
  const wiring = { dataDir: "scratch", rpcUrl, passphrase: chain.passphrase, contractId, token };
  const real = {
    HOST: "0.0.0.0",
    DATA_DIR: "./data",
    DATABASE_URL: "postgres://db.example/books",
    JWT_SECRET: "j".repeat(32),
    WEBHOOK_ENCRYPTION_KEY: "0".repeat(64),
    STELLAR_NETWORK: "mainnet",
    SOROBAN_RPC_URL: "https://rpc.example",
    RESEND_API_KEY: "re_real",
    SMTP_URL: "smtps://mail.example",
    TWILIO_AUTH_TOKEN: "real",
    LOG_LEVEL: " ",
  };
  expect(sandboxSettings({ ...real, WEBHOOK_TIMEOUT_MS: "250" }, wiring)).toEqual({
    ...sandboxSettings({}, wiring),
    HOST: "127.0.0.1",
    LOG_LEVEL: "silent",
    WEBHOOK_TIMEOUT_MS: 250,
  });
});
