import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { BILLING_EVENT_TYPES, constructEvents, constructTipEvent } from "../../src/client/index.ts";
import { HOUR } from "../../src/platform/clock.ts";
import { announce, answering } from "../admin/world.ts";
import { newMerchant, refusalOf } from "../billing/merchant-edge.ts";
import { startInvoices } from "../invoices/product.ts";
import { startReceiver } from "../support/receiver.ts";

const ONE_OF_EACH = ["tip.received", "charge.succeeded", "invoice_funded"];
const SLACK = "https://hooks.slack.com/services/T0/B0/made-up";

let app;
beforeAll(async () => {
  app = await startInvoices({ JWT_EXPIRES_IN: "1y" });
});
afterAll(() => app.close());

/** An account, with a way to make an event of each product happen to it. */
async function account() {
  const owner = await newMerchant(app);
  const { token, wallet } = owner;
  const happen = {
    "tip.received": () => announce(app, owner),
    "charge.succeeded": () => owner.announce("charge.succeeded"),
    invoice_funded: () => app.funded(wallet.address),
  };
  return {
    ...owner,
    async cause(...types) {
      for (const type of types) await happen[type]();
      await app.deliver();
    },
    novatipList: async () => (await app.expectOk("GET", "/webhooks", { token })).webhooks,
    ilnList: async () =>
      (await app.asOperator("GET", `/subscriptions/${wallet.address}`)).subscriptions,
  };
}

const pathOf = ({ id }) => `/webhook_endpoints/${id}`;
const verified = ({ body, headers }, secret) =>
  constructEvents(body, headers, secret, { now: app.clock() });
const hmac = (secret, text) => `sha256=${createHmac("sha256", secret).update(text).digest("hex")}`;

it("gives one endpoint the events of three products, each with its own body and headers", async () => {
  const [ada, stranger, receiver] = [await account(), await account(), await startReceiver()];
  const { secret } = await ada.addEndpoint(receiver.url, { events: ONE_OF_EACH });
  await stranger.cause(...ONE_OF_EACH);
  for (const type of ONE_OF_EACH) await ada.cause(type);

  expect(receiver.requests.flatMap((request) => verified(request, secret))).toMatchObject([
    { amountRaw: "1" },
    { type: "charge.succeeded" },
    { trigger: "invoice_funded" },
  ]);
  const [tip, charge, invoice] = receiver.requests;
  expect(tip.headers).toHaveProperty("x-novatip-signature");
  expect(charge.headers).toHaveProperty("jorvi-signature");
  expect(invoice.headers).toMatchObject({
    "x-iln-signature": hmac(secret, invoice.body),
    "x-iln-recipient": ada.wallet.address,
  });
});

it("takes billing's events alone by default", async () => {
  const ada = await account();
  for (const more of [{}, { events: ["*"] }]) {
    expect((await ada.addEndpoint("https://shop.example/", more)).events).toEqual(
      BILLING_EVENT_TYPES,
    );
  }
});

it("lists and edits the endpoints that were made by Novatip's and ILN's routes", async () => {
  const [ada, stranger, moved] = [await account(), await account(), await startReceiver()];
  await app.addWebhook(ada, "https://tips.example/");
  await app.subscribe(ada.wallet.address, "webhook", "https://invoices.example/");
  await app.subscribe(ada.wallet.address, "email", "ada@example.com");
  const { data } = await ada.ok("GET", "/webhook_endpoints");
  expect(data.map(({ events }) => events)).toEqual([["invoice_funded"], ["tip.received"]]);

  for (const endpoint of data) {
    expect((await stranger.call("GET", pathOf(endpoint))).status).toBe(404);
    await ada.ok("PATCH", pathOf(endpoint), { url: moved.url });
  }
  expect(await ada.novatipList()).toMatchObject([{ url: moved.url }]);
  expect((await ada.ilnList())[0].destination).toBe(moved.url);

  await ada.ok("PATCH", pathOf(data[0]), { events: ["invoice_funded", "tip.received"] });
  await ada.cause("tip.received", "invoice_funded");
  expect(moved.requests).toHaveLength(3);
});

it("holds the limit when an endpoint is edited into another product's", async () => {
  const ada = await account();
  for (let n = 0; n < 5; n++) await ada.addEndpoint(`https://shop.example/${n}`);
  const forTips = await ada.addEndpoint("https://tips.example/", { events: ["tip.received"] });
  const moving = await ada.call("PATCH", pathOf(forTips), { events: ["*"] });
  expect(refusalOf(moving)).toEqual([409, "WEBHOOK_LIMIT_REACHED"]);
  expect(await ada.novatipList()).toMatchObject([{ events: ["tip.received"] }]);
});

describe.each(ONE_OF_EACH)("an endpoint for %s", (type) => {
  it("is sent an event from before it was added, and logs it", async () => {
    const [ada, receiver] = [await account(), await startReceiver()];
    await ada.cause(...ONE_OF_EACH);
    const endpoint = await ada.addEndpoint(receiver.url, { events: [type] });
    const { data } = await ada.ok("GET", `/events?endpointId=${endpoint.id}`);
    expect(data).toMatchObject([{ type, data: expect.any(Object) }]);
    const [{ id }] = data;
    expect(await ada.ok("POST", `/events/${id}/resend`)).toEqual({ resent: 1 });
    expect((await ada.ok("GET", `${pathOf(endpoint)}/undelivered`)).data).toMatchObject([
      { eventId: id },
    ]);
    await app.deliver();
    expect(receiver.requests).toHaveLength(1);
    expect((await ada.ok("GET", `${pathOf(endpoint)}/deliveries`)).data).toMatchObject([
      { eventId: id, state: "delivered" },
    ]);
  });

  it("is signed with both secrets during an overlap", async () => {
    const [ada, receiver] = [await account(), await startReceiver()];
    const old = await ada.addEndpoint(receiver.url, { events: [type] });
    const fresh = await ada.ok("POST", `${pathOf(old)}/rotate_secret`, { overlapSeconds: 3600 });
    await ada.cause(type);
    app.clock.advance(HOUR);
    const [during] = receiver.requests;
    await ada.ok("POST", `${pathOf(old)}/ping`);
    const options = { now: app.clock(), toleranceSeconds: 7200 };
    for (const { secret } of [old, fresh]) {
      expect(constructEvents(during.body, during.headers, secret, options)).toHaveLength(1);
    }
    expect(verified(receiver.requests[1], fresh.secret)).toHaveLength(1);
    expect(() => verified(receiver.requests[1], old.secret)).toThrow("No signature matches");
  });
});

it("keeps the old secret in Novatip's and ILN's headers until an overlap ends", async () => {
  const [ada, receiver] = [await account(), await startReceiver()];
  const old = await ada.addEndpoint(receiver.url, { events: ONE_OF_EACH });
  const fresh = await ada.ok("POST", `${pathOf(old)}/rotate_secret`, { overlapSeconds: 3600 });
  await ada.cause("tip.received");
  await ada.cause("invoice_funded");
  const [{ body, headers }, invoice] = receiver.requests;
  expect(headers["x-novatip-signature"]).toBe(
    hmac(old.secret, `${headers["x-novatip-timestamp"]}.${body}`),
  );
  for (const { secret } of [old, fresh]) {
    expect(constructTipEvent(body, headers, secret, { now: app.clock() })).toEqual(
      JSON.parse(body),
    );
  }
  expect(invoice.headers["x-iln-signature"]).toBe(hmac(old.secret, invoice.body));
});

it("sends no event to an endpoint of another product", async () => {
  const ada = await account();
  const [id] = await announce(app, ada);
  const { id: endpointId } = await ada.addEndpoint("https://shop.example/");
  const resent = await ada.call("POST", `/events/${id}/resend`, { endpointId });
  expect(refusalOf(resent)).toEqual([409, "NO_WEBHOOK_FOR_EVENT"]);
});

it("sends an endpoint's headers, never shows or stores them in the clear, and keeps them from a new host", async () => {
  const [ada, receiver, other] = [await account(), await startReceiver(), await startReceiver()];
  const endpoint = await ada.addEndpoint(receiver.url, { headers: { "X-Api-Key": "hush-hush" } });
  expect(endpoint.headerNames).toEqual(["x-api-key"]);
  const stored = await app.db.selectFrom("endpoints").selectAll().execute();
  expect(
    JSON.stringify([endpoint, await ada.ok("GET", "/webhook_endpoints"), stored]),
  ).not.toContain("hush");

  await ada.ok("PATCH", pathOf(endpoint), { url: `${receiver.url}/v2` });
  await ada.ok("POST", `${pathOf(endpoint)}/ping`);
  await ada.cause("charge.succeeded");
  expect(receiver.requests.map(({ headers }) => headers["x-api-key"])).toEqual([
    "hush-hush",
    "hush-hush",
  ]);

  const moving = await ada.call("PATCH", pathOf(endpoint), { url: other.url });
  expect(refusalOf(moving)).toEqual([400, "WEBHOOK_HEADERS_REQUIRED"]);
  await ada.ok("PATCH", pathOf(endpoint), { url: other.url, headers: {} });
  await ada.cause("charge.succeeded");
  expect(other.requests[0].headers).not.toHaveProperty("x-api-key");
});

it("recognises Slack by its URL in each API, and refuses what a chat cannot take", async () => {
  const ada = await account();
  await app.addWebhook(ada, SLACK);
  await app.subscribe(ada.wallet.address, "webhook", SLACK);
  const endpoint = await ada.addEndpoint(SLACK, { events: ["tip.received", "invoice_paid"] });
  const { data } = await ada.ok("GET", "/webhook_endpoints");
  expect(data.map(({ format }) => format)).toEqual(["slack", "slack", "slack"]);

  const refusal = async (body) =>
    (await ada.call("PATCH", pathOf(endpoint), body)).body.error.message;
  expect(await refusal({ events: ["charge.failed"] })).toContain("cannot take charge.failed");
  expect(await refusal({ batchSize: 10 })).toContain("cannot take batches");
  expect(await refusal({ batchSize: 1001, format: "json" })).toContain("batchSize");
});

it("pings a batching endpoint with a batch, which a Standard Webhooks library accepts too", async () => {
  const [ada, receiver] = [await account(), await startReceiver()];
  const endpoint = await ada.addEndpoint(receiver.url, { batchSize: 1000 });
  await ada.ok("POST", `${pathOf(endpoint)}/ping`);
  const [request] = receiver.requests;
  const { headers, body } = request;
  expect(JSON.parse(body).events).toHaveLength(1);
  expect(verified(request, endpoint.secret)).toMatchObject([{ type: "webhook.test" }]);
  const signedAt = new Date(headers["webhook-timestamp"] * 1000);
  expect(headers["webhook-signature"]).toBe(
    new Webhook(endpoint.secret).sign(headers["webhook-id"], signedAt, body),
  );
  expect(() =>
    verified({ headers, body: body.replace("test", "fake") }, endpoint.secret),
  ).toThrow();
});

it("shows what holds an ordered endpoint, and lets its owner skip it and resend it later", async () => {
  const [ada, receiver] = [await account(), await startReceiver(answering(500))];
  const path = pathOf(await ada.addEndpoint(receiver.url, { ordered: true }));
  const skip = (body?) => ada.call("POST", `${path}/skip`, body);
  expect((await skip()).body).toEqual({ skipped: 0 });
  const [first, second] = await ada.announce("mandate.created", "charge.succeeded");
  await app.deliver();
  expect(await ada.ok("GET", path)).toMatchObject({
    pendingCount: 2,
    heldBy: { eventId: first.id, attempts: 1, nextRetryAt: expect.any(String) },
  });

  receiver.respond = answering(200);
  expect((await skip({ eventId: second.id })).body).toEqual({ skipped: 0 });
  expect((await skip({ eventId: first.id })).body).toEqual({ skipped: 1 });
  await app.deliver();
  expect(await ada.ok("GET", path)).toMatchObject({ heldBy: null, failedCount: 1 });
  await ada.ok("POST", `/events/${first.id}/resend`);
  await app.deliver();
  const ids = receiver.requests.map(({ headers }) => headers["webhook-id"]);
  expect(ids).toEqual([first.id, second.id, first.id]);
});

it("sends batches that the client verifies, and logs each as one attempt", async () => {
  const [ada, receiver] = [await account(), await startReceiver()];
  const endpoint = await ada.addEndpoint(receiver.url, { batchSize: 2, ordered: true });
  const events = await ada.announce("mandate.created", "charge.failed", "charge.succeeded");
  await app.deliver();
  const batches = receiver.requests.map((request) => verified(request, endpoint.secret));
  expect(batches).toEqual([events.slice(0, 2), events.slice(2)]);
  const { data } = await ada.ok("GET", `${pathOf(endpoint)}/deliveries`);
  expect(data.map(({ eventCount }) => eventCount)).toEqual([1, 2]);
});

it("deletes an endpoint with more queued events than one statement takes", async () => {
  const ada = await account();
  const endpoint = await ada.addEndpoint((await startReceiver()).url, { events: ["tip.received"] });
  const queued = () =>
    app.db.selectFrom("deliveries").select("eventSeq").where("state", "=", "ready").execute();
  const before = await queued();
  await announce(app, ada, 1001);
  await ada.ok("DELETE", pathOf(endpoint));
  expect(await queued()).toHaveLength(before.length);
});

it("is served, with API keys, when invoices run alone", async () => {
  const alone = await startInvoices({
    TIP_SPLITTER_CONTRACT_ID: undefined,
    USDC_CONTRACT_ID: undefined,
  });
  onTestFinished(() => alone.close());
  const [ada, receiver] = [await newMerchant(alone), await startReceiver(answering(200))];
  expect((await ada.addEndpoint(receiver.url)).events).toHaveLength(7);
  await alone.funded(ada.wallet.address);
  expect(receiver.requests).toHaveLength(2);
  const forTips = { url: receiver.url, events: ["tip.received"] };
  expect((await ada.call("POST", "/webhook_endpoints", forTips)).status).toBe(400);
});
