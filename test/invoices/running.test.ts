import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { NotificationsClient, NotificationTrigger } from "../../src/client/index.ts";
import { TRIGGERS } from "../../src/invoices/triggers/payload.ts";
import { HOUR, later, unixSeconds } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { openSocket } from "../support/socket.ts";
import { ADMIN, newAddress, newContractId, startInvoices } from "./product.ts";

/** A free port whose successor is free too. */
async function freePortPair() {
  for (let tries = 0; tries < 20; tries++) {
    const [first, second] = [createServer(), createServer()];
    await once(first.listen(0, "127.0.0.1"), "listening");
    const { port } = first.address();
    await once(second.listen(port + 1, "127.0.0.1"), "listening").catch(() => undefined);
    const isFree = second.listening;
    await Promise.all([first, second].map((each) => new Promise((done) => each.close(done))));
    if (isFree) return port;
  }
  throw new Error("No two neighbouring ports are free.");
}

it("starts from ILN's settings, on Mainnet too", () => {
  const iln = {
    NOTIFICATIONS_CONTRACT_ID: newContractId(),
    NOTIFICATIONS_RPC_URL: "https://rpc.example",
    NOTIFICATIONS_NETWORK_PASSPHRASE: "Public Global Stellar Network ; September 2015",
    NOTIFICATIONS_POLL_INTERVAL_MS: "30000",
    NOTIFICATIONS_DB_PATH: "/var/lib/iln/notifications.sqlite",
    RESEND_API_KEY: "re_key",
    RESEND_FROM_EMAIL: "no-reply@example.com",
  };
  expect(readSettings(iln)).toMatchObject({
    PORT: 4001,
    API_BASE_URL: "http://localhost:4001",
    STELLAR_NETWORK: "mainnet",
    SOROBAN_RPC_URL: ["https://rpc.example"],
    INDEXER_POLL_INTERVAL_MS: 30_000,
    DATA_DIR: "/var/lib/iln",
  });
  const beside = { ...iln, TIP_SPLITTER_CONTRACT_ID: newContractId(), DATA_DIR: "mine" };
  expect(readSettings(beside)).toMatchObject({ PORT: 3001, DATA_DIR: "mine" });
  expect(() => readSettings({ ...iln, NOTIFICATIONS_RPC_URL: "" })).toThrow("required on Mainnet");
});

describe("alone, with the API open", () => {
  let app, origin, port;
  beforeAll(async () => {
    port = await freePortPair();
    app = await startInvoices({
      PORT: String(port),
      TIP_SPLITTER_CONTRACT_ID: "",
      INVOICES_OPEN_API: "true",
      NOTIFICATIONS_POLL_INTERVAL_MS: "20",
    });
    origin = await app.start();
  });
  afterAll(() => app.close());

  it("takes the requests of ILN's SDK unchanged", async () => {
    const receiver = await startReceiver();
    async function sdk(method, path, body?) {
      const headers = { "Content-Type": "application/json" };
      const answer = await fetch(origin + path, { method, headers, body: JSON.stringify(body) });
      expect(answer.ok).toBe(true);
      return answer.json();
    }
    const address = newAddress();
    const subscribe = async (channel, destination) => {
      const body = { stellar_address: address, channel, destination, triggers: ["invoice_paid"] };
      return (await sdk("POST", "/subscribe", body)).subscription;
    };

    const email = await subscribe("email", "ada@example.com");
    const { id } = await subscribe("webhook", receiver.url);
    expect(email.confirmed).toBe(true);
    expect(await sdk("POST", "/test-webhook", { id })).toEqual({ success: true, statusCode: 200 });
    expect(await sdk("DELETE", "/unsubscribe", { id })).toEqual({ success: true });
    expect(await sdk("GET", `/subscriptions/${address}`)).toEqual({ subscriptions: [email] });
    expect(await sdk("GET", "/health")).toEqual({ status: "ok" });
    expect(await sdk("GET", "/analytics")).toHaveProperty("total");
    expect(await sdk("GET", "/api/v1/health/indexer")).toHaveProperty("cursorLedger");
  });

  it("sends ILN's frames on the next port, once to a client that follows two parties", async () => {
    const [freelancer, payer, funder] = [newAddress(), newAddress(), newAddress()];
    const client = await openSocket(`http://127.0.0.1:${port + 1}`);
    await client.subscribe({ address: freelancer });
    await client.subscribe({ address: payer });
    const dueDate = unixSeconds(later(app.clock(), HOUR));
    const invoiceId = app.submit({ freelancer, payer, dueDate });
    app.contract.fund(invoiceId, funder);
    app.chain.closeLedger();
    await client.events(2);
    await app.run("reminders");

    const terms = { invoiceId, freelancer, payer, amount: "2500000", dueDate, discountRate: 300 };
    const frame = { eventId: expect.any(String), ...terms };
    expect(await client.events(3)).toEqual([
      { ...frame, type: "submitted" },
      { ...frame, type: "funded", funder },
      { ...frame, type: "due_date_warning", funder },
    ]);
    expect((await fetch(`http://127.0.0.1:${port + 1}/health`)).status).toBe(426);
  });
});

it.each([
  ["a token is set", { TIP_SPLITTER_CONTRACT_ID: "", NOTIFICATIONS_WS_AUTH_TOKEN: "shared" }],
  ["an address covers tips too", {}],
])("asks a socket for its token, though the API is open, where %s", async (_name, settings) => {
  const app = await startInvoices({ INVOICES_OPEN_API: "true", ...settings });
  onTestFinished(() => app.close());
  const client = await openSocket(await app.server.listen({ host: "127.0.0.1", port: 0 }));
  const refusal = await client.ask({ type: "subscribe", address: newAddress() });
  expect(refusal).toMatchObject({ code: "FORBIDDEN" });
});

describe("beside tips", () => {
  let app, url;
  beforeAll(async () => {
    app = await startInvoices({ METRICS_ENABLED: "true" });
    url = `${await app.server.listen({ host: "127.0.0.1", port: 0 })}/api/invoices/`;
  });
  afterAll(() => app.close());

  it("has health and metrics for each stream, and leaves the root alone", async () => {
    await app.index();
    const get = (path) => app.request("GET", path, { root: true });
    const { cursorLedger } = (await get("/api/invoices/health/indexer")).body;
    expect(cursorLedger).toBe(app.chain.latestLedger);
    const { text } = await get("/metrics");
    expect(text).toContain(`\nnovatip_indexer_cursor_ledger ${cursorLedger}\n`);
    expect(text).toContain(`\nledgerbell_invoices_indexer_cursor_ledger ${cursorLedger}\n`);
    expect((await get("/analytics")).status).toBe(404);
  });

  it("documents which token each route needs", async () => {
    const { paths } = await app.expectOk("GET", "/openapi.json");
    expect(paths["/api/invoices/subscribe"].post.security).toEqual([
      { session: [] },
      { admin: [] },
    ]);
    expect(paths["/api/invoices/analytics"].get.security).toEqual([{ admin: [] }]);
  });

  it("serves NotificationsClient, which throws what a refusal says", async () => {
    const receiver = await startReceiver();
    const { address, token } = await app.party();
    const client = new NotificationsClient(url, token);
    const triggers = Object.values(NotificationTrigger);
    expect(triggers.toSorted()).toEqual(TRIGGERS.toSorted());

    const webhook = await client.subscribeWebhook(address, receiver.url, triggers);
    expect(await client.testWebhook(webhook.id)).toEqual({ success: true, statusCode: 200 });
    await client.unsubscribe(webhook.id);
    const sms = await client.subscribeSms(address, "+14155550100", triggers, { fallback: true });
    await client.confirmSms(sms.id, /\d{6}/.exec(app.texts[0].body)[0]);
    await new NotificationsClient(url, ADMIN).subscribeEmail(address, "a@example.com", triggers);
    expect(await client.listSubscriptions(address)).toMatchObject([
      { channel: "sms", confirmed: true, fallback: true },
      { channel: "email", confirmed: true },
    ]);
    await expect(new NotificationsClient(url).listSubscriptions(address)).rejects.toThrow(
      /401.*Sign in/,
    );
  });
});
