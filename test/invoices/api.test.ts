import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { startReceiver } from "../support/receiver.ts";
import { routeTable } from "../support/traffic.ts";
import { ADMIN, newAddress, newContractId, startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({ INVOICES_MAX_SUBSCRIPTIONS: "4" });
});
beforeEach(() => app.providers.reset());
afterAll(() => app.close());

const listOf = async (address) =>
  (await app.asOperator("GET", `/subscriptions/${address}`)).subscriptions;
const preferencesOf = async (address) =>
  (await app.asOperator("GET", `/preferences/${address}`)).preferences;

describe("subscribing", () => {
  it("answers in ILN's shape, takes input as typed, and shows a secret once", async () => {
    const address = newContractId();
    const url = "http://127.0.0.1:9/hook";
    const typed = [` ${address.toLowerCase()} `, "Webhook", ` ${url} `];
    const created = await app.subscribe(...typed, ["Invoice_Paid", "invoice_paid"]);
    const listed = {
      ...{ id: expect.any(Number), stellar_address: address, channel: "webhook", destination: url },
      ...{ triggers: ["invoice_paid"], created_at: expect.any(Number) },
      ...{ fallback: false, confirmed: true, unsubscribed: false, paused: false },
      ...{ failed: 0, pending: 0, muted_triggers: [], failing_since: null },
    };
    expect(created).toEqual({ ...listed, webhook_secret: expect.stringMatching(/^whsec_/) });
    expect(await listOf(address)).toEqual([listed]);
  });

  it.each([
    [{ stellar_address: "GABC" }, "stellar_address"],
    [{ channel: "websocket" }, "channel"],
    [{ triggers: [] }, "triggers"],
    [{ triggers: ["invoice_eaten"] }, "triggers"],
    [{ destination: undefined }, "destination"],
    [{ destination: "a@b@c" }, "destination"],
    [{ destination: "a\0@example.com" }, "destination"],
    [{ channel: "sms", destination: "555" }, "destination"],
    [{ channel: "webhook", destination: "ftp://example.com" }, "destination"],
    [{ webhook_secret: 5 }, "webhook_secret"],
  ])("refuses %j, naming the field", async (flaw, field) => {
    const address = newAddress();
    const good = { channel: "email", destination: "a@example.com", triggers: ["invoice_paid"] };
    const body = { stellar_address: address, ...good, ...flaw };
    const { status, body: answer } = await app.call("POST", "/subscribe", { token: ADMIN, body });
    expect([status, answer]).toEqual([400, { error: expect.stringContaining(field) }]);
    expect(await listOf(address)).toEqual([]);
  });

  it("takes what ILN's clients send, and names a field that it does not know", async () => {
    const address = newAddress();
    const proof = { challenge_nonce: "ab12", signature: "c2ln" };
    await app.subscribe(address, "email", "sdk@example.com", undefined, proof);
    const asSdk = { token: ADMIN, headers: { "content-type": "application/json" } };
    expect((await app.call("GET", `/subscriptions/${address}`, asSdk)).status).toBe(200);
    const read = await preferencesOf(address);
    await app.asOperator("PUT", `/preferences/${address}`, read);

    const body = { enabledChanels: [] };
    const misspelled = await app.call("PATCH", `/preferences/${address}`, { token: ADMIN, body });
    expect(misspelled).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining("enabledChanels") },
    });
  });

  it("sends an email address nothing but a link until that is followed", async () => {
    const ada = await app.party();
    const { body } = await ada.subscribe("email", "Ada@Example.com");
    expect(body.subscription).toMatchObject({ destination: "ada@example.com", confirmed: false });
    await app.funded(ada.address);
    expect(app.mails).toMatchObject([{ subject: expect.stringContaining("Confirm") }]);

    const [link] = /\/confirm\?token=\S+/.exec(app.mails[0].text);
    expect((await app.call("POST", link)).status).toBe(200);
    const again = await ada.subscribe("email", "ada@example.com");
    expect(again.body.subscription.confirmed).toBe(true);
    const id = await app.funded(ada.address);
    expect(app.mails.slice(1)).toMatchObject([{ subject: `Invoice #${id} funded` }]);

    const other = await (await app.party()).subscribe("email", "ada@example.com");
    expect(other.body.subscription.confirmed).toBe(false);
  });

  it("confirms a number by its code, and enables the channel", async () => {
    const ada = await app.party();
    const { id } = (await ada.subscribe("sms", "+14155550102")).body.subscription;
    const [code] = /\d{6}/.exec(app.texts[0].body);
    const confirm = (code) => ada.call("POST", `/subscriptions/${id}/confirm`, { code });
    expect((await confirm(code === "000000" ? "000001" : "000000")).status).toBe(400);
    expect((await confirm(code)).body).toEqual({ success: true });

    expect((await preferencesOf(ada.address)).enabledChannels).toContain("sms");
    await app.funded(ada.address);
    expect(app.texts).toHaveLength(2);
  });

  it("sends a new confirmation on request, until it is confirmed", async () => {
    const ada = await app.party();
    const { id } = (await ada.subscribe("email", "again@example.com")).body.subscription;
    const askAgain = async () =>
      (await ada.call("POST", `/subscriptions/${id}/confirmation`)).status;
    expect(await askAgain()).toBe(200);
    await app.call("POST", /\/confirm\?token=\S+/.exec(app.mails[1].text)[0]);
    expect(await askAgain()).toBe(400);
    expect(await listOf(ada.address)).toMatchObject([{ id, confirmed: true }]);
  });

  it("stores nothing if the confirmation cannot be sent", async () => {
    const ada = await app.party();
    app.providers.resend.fail({ status: 500, body: {} });
    const answer = await ada.subscribe("email", "down@example.com");
    expect(answer).toMatchObject({ status: 502, body: { error: expect.any(String) } });
    expect(await listOf(ada.address)).toEqual([]);
  });

  it("holds an address to its cap over all channels, also in a race", async () => {
    const ada = await app.party();
    await app.subscribe(ada.address, "sms", "+14155550103");
    const racing = Array.from({ length: 6 }, () => ada.subscribe("webhook", "http://127.0.0.1:9"));
    const statuses = (await Promise.all(racing)).map(({ status }) => status);
    expect(statuses.sort()).toEqual([201, 201, 201, 409, 409, 409]);
    expect((await ada.subscribe("email", "late@example.com")).status).toBe(409);
    expect(app.mails).toEqual([]);
  });

  it("unsubscribes every match of a destination as typed, or one id", async () => {
    const ada = await app.party();
    for (const destination of ["a@example.com", "a@example.com", "b@example.com"]) {
      await app.subscribe(ada.address, "email", destination);
    }
    const remove = async (body) => (await ada.call("DELETE", "/unsubscribe", body)).status;
    const match = { address: ada.address, destination: " A@example.com" };
    expect([await remove(match), await remove(match)]).toEqual([200, 404]);
    const [{ id }, ...others] = await listOf(ada.address);
    expect(others).toEqual([]);
    expect([await remove({ id }), await remove({ id })]).toEqual([200, 404]);
    expect(await remove({ id: 2 ** 40 })).toBe(404);
    for (const body of [undefined, {}, { id: "1" }, { address: ada.address }]) {
      expect(await remove(body)).toBe(400);
    }
  });
});

describe("preferences", () => {
  const defaults = {
    enabledChannels: ["email", "webhook"],
    frequency: "realtime",
    quietHours: null,
    triggerPreferences: [],
  };

  it("are read, patched, replaced and reset", async () => {
    const ada = await app.party();
    const call = async (method, body?) =>
      (await ada.call(method, `/preferences/${ada.address}`, body)).body.preferences;
    const shown = { stellarAddress: ada.address, ...defaults, updatedAt: expect.any(String) };
    expect(await call("GET")).toEqual(shown);

    const quietHours = { startHour: 22, endHour: 7, timezone: "Europe/Lisbon" };
    const triggerPreferences = [{ trigger: "invoice_paid", enabled: true, channels: ["sms"] }];
    await call("PATCH", { quietHours, stellarAddress: "ignored" });
    const patched = await call("PATCH", { triggerPreferences });
    expect(patched).toEqual({ ...shown, quietHours, triggerPreferences });

    const whole = { enabledChannels: ["websocket"], frequency: "weekly" };
    expect(await call("PUT", whole)).toEqual({ ...shown, ...whole });
    await call("DELETE");
    expect(await call("GET")).toEqual(shown);
  });

  it.each([
    ["PUT", { frequency: "daily" }, "enabledChannels"],
    ["PATCH", { frequency: "hourly" }, "frequency"],
    ["PATCH", { quietHours: { startHour: 0, endHour: 6, timezone: "Mars/X" } }, "timezone"],
    ["PATCH", { triggerPreferences: [{ trigger: "invoice_paid", enabled: true }] }, "channels"],
  ])("refuse %s %j", async (method, body, field) => {
    const answer = await app.call(method, `/preferences/${newAddress()}`, { token: ADMIN, body });
    expect(answer).toMatchObject({ status: 400, body: { error: expect.stringContaining(field) } });
  });

  it("switch everything off, and keep the subscriptions", async () => {
    const ada = await app.party();
    await app.subscribe(ada.address, "email", "quiet@example.com");
    const { body } = await ada.call("POST", `/preferences/${ada.address}/unsubscribe`);
    expect(body).toMatchObject({ success: true, preferences: { enabledChannels: [] } });
    await app.funded(ada.address);
    expect(app.mails).toEqual([]);
    expect(await listOf(ada.address)).toHaveLength(1);
  });

  it("switch email alone off with the token in a mail, again and again", async () => {
    const address = newAddress();
    await app.subscribe(address, "email", "leaving@example.com");
    await app.funded(address);
    const [, token] = /token=(.+)>/.exec(app.mails[0].headers["List-Unsubscribe"]);
    const post = (token, accept) =>
      app.call("POST", `/preferences/unsubscribe/token/${token}`, { headers: { accept } });

    expect((await post(token, "*/*")).text).toContain("You will get no more");
    // Whoever once got a mail holds the link for ever, so it reads nothing.
    expect((await post(token, "application/json")).body).toEqual({
      success: true,
      message: expect.any(String),
    });
    expect((await preferencesOf(address)).enabledChannels).toEqual(["webhook"]);
    const forged = await post(`${token}x`, "application/json");
    expect(forged).toMatchObject({ status: 400, body: { success: false } });
  });
});

it("lists an address's own alerts, newest first, with no subscription", async () => {
  const ada = await app.party();
  const invoiceId = await app.funded(ada.address);
  await app.funded(newAddress());
  const alerts = async (query = "") =>
    (await ada.call("GET", `/alerts/${ada.address}${query}`)).body.alerts;
  expect(await alerts()).toMatchObject([
    { trigger: "invoice_funded", invoiceId, actor: "freelancer" },
    { trigger: "invoice_submitted", invoiceId },
  ]);
  expect(await alerts("?limit=1")).toMatchObject([{ subject: `Invoice #${invoiceId} funded` }]);
});

it("exports an address's data, and erases it", async () => {
  const receiver = await startReceiver();
  const ada = await app.party();
  const { id, webhook_secret: secret } = await app.subscribe(ada.address, "webhook", receiver.url);
  await app.funded(ada.address);
  const newest = await app.funded(ada.address);
  const exported = (query) => ada.call("GET", `/preferences/${ada.address}/export${query}`);

  const { headers, body, text } = await exported("?limit=1");
  expect(headers["content-disposition"]).toBe(
    `attachment; filename="iln-preferences-${ada.address}.json"`,
  );
  expect(body).toMatchObject({
    ...{ schemaVersion: 1, address: ada.address, sentLogUnavailable: false },
    subscriptions: [{ id, destination: receiver.url }],
    sentLog: [{ invoice_id: newest, trigger: "invoice_funded", destination: receiver.url }],
    webhookLogs: [{ subscription_id: id, logs: [{ invoice_id: newest, status: "success" }] }],
  });
  expect(text).not.toContain(secret);
  expect((await exported("?limit=many")).body.sentLog).toHaveLength(2);

  expect((await ada.call("DELETE", `/preferences/${ada.address}/data`)).status).toBe(204);
  const nothing = { subscriptions: [], sentLog: [], webhookLogs: [] };
  expect((await exported("")).body).toMatchObject(nothing);
});

it("shows a stranger, on every route, the same of a subscriber as of nobody", async () => {
  const receiver = await startReceiver();
  const [ada, eve] = [await app.party(), await app.party()];
  const { id } = await app.subscribe(ada.address, "webhook", receiver.url);
  await app.funded(ada.address);
  const everything = async () => ({
    ...(await app.asOperator("GET", `/preferences/${ada.address}/export`)),
    exportedAt: null,
  });
  const before = await everything();

  async function ask({ method, url }, token, { address, id }) {
    const path = url.replace(":address", address).replace(":id", id).replace(":logId", "2");
    const wanted = { channel: "webhook", destination: receiver.url, triggers: ["invoice_paid"] };
    const chosen = { enabledChannels: [], frequency: "daily" };
    const body = {
      "POST /subscribe": { stellar_address: address, ...wanted },
      "DELETE /unsubscribe": { id },
      "POST /test-webhook": { id },
      "POST /subscriptions/:id/confirm": { code: "123456" },
      "PUT /preferences/:address": chosen,
      "PATCH /preferences/:address": chosen,
    }[`${method} ${url.replace("/api/invoices", "")}`];
    const { status, text } = await app.request(method, path, { token, body, root: true });
    return { status, text };
  }

  const routes = (await routeTable(app.server)).filter(({ url }) =>
    /^\/api\/invoices\/(?!health|confirm|preferences\/unsubscribe)/.test(url),
  );
  expect(routes.length).toBeGreaterThan(15);
  for (const route of routes) {
    const target = { address: ada.address, id };
    expect((await ask(route, undefined, target)).status, route.name).toBe(401);
    const answer = await ask(route, eve.token, target);
    const nobody = { address: newAddress(), id: id + 1000 };
    expect(answer, route.name).toEqual(await ask(route, eve.token, nobody));
    if (answer.text !== '{"logs":[]}') expect([401, 403, 404], route.name).toContain(answer.status);
  }
  const byDestination = { address: ada.address, destination: receiver.url };
  expect((await eve.call("DELETE", "/unsubscribe", byDestination)).status).toBe(403);
  expect(await everything()).toEqual(before);
  expect(receiver.requests).toHaveLength(1);
});

it("keeps the webhooks of tips out of reach, even of the operator", async () => {
  const webhook = await app.addWebhook(await app.creator("alice"), "http://127.0.0.1:9");
  const { id } = await app.db
    .selectFrom("endpoints")
    .select("id")
    .where("publicId", "=", webhook.id)
    .executeTakeFirstOrThrow();
  expect((await app.call("DELETE", "/unsubscribe", { token: ADMIN, body: { id } })).status).toBe(
    404,
  );
});
