import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";

describe("with private hosts allowed", () => {
  let app;
  beforeAll(async () => {
    app = await startApp();
  });
  afterAll(() => app.close());

  async function tip(creator, more = {}) {
    const from = app.splitter.admin;
    const txHash = app.splitter.tip({ from, jarId: creator.jarId, amount: 25_000_000n, ...more });
    await app.index();
    await app.deliver();
    return txHash;
  }

  it("delivers a tip in Novatip's form, with both signatures", async () => {
    const receiver = await startReceiver();
    const alice = await app.creator("alice");
    const { secret } = await app.addWebhook(alice, receiver.url);
    const txHash = await tip(alice, { message: "Grüße 🎉" });

    const [{ headers, body }] = receiver.requests;
    expect(Object.entries(new Webhook(secret).verify(body, headers))).toEqual([
      ["event", "tip.received"],
      ["jarId", "@alice"],
      ["from", app.splitter.admin],
      ["amount", "2.50"],
      ["amountRaw", "25000000"],
      ["message", "Grüße 🎉"],
      ["ledger", app.chain.latestLedger],
      ["timestamp", expect.stringMatching(/^\d{4}-.*\.000Z$/)],
      ["txHash", txHash],
      ["id", headers["webhook-id"]],
    ]);
    const signed = `${headers["x-novatip-timestamp"]}.${body}`;
    expect(headers).toMatchObject({
      "content-type": "application/json",
      "user-agent": "Novatip-Webhook/1.0",
      "x-novatip-signature": `sha256=${createHmac("sha256", secret).update(signed).digest("hex")}`,
    });
  });

  it("sends a tip in another token only to webhooks that ask for it", async () => {
    const receiver = await startReceiver();
    const bob = await app.creator("bob");
    await app.addWebhook(bob, `${receiver.url}/plain`);
    await app.addWebhook(bob, `${receiver.url}/asked`, { events: ["tip.received_other_token"] });
    await tip(bob, { token: "CDLZFC3SYJYDZT7K67VZ75HPJVIEUVNIXF47ZG2FB2RMQQVU2HHGCYSC" });
    expect(receiver.requests.map(({ path }) => path)).toEqual(["/asked"]);
  });

  it("pauses, pings, logs, rotates, resumes and deletes", async () => {
    const receiver = await startReceiver((_request, response) => response.writeHead(503).end("no"));
    const carol = await app.creator("carol");
    const { id } = await app.addWebhook(carol, receiver.url, { secret: "0123456789abcdef" });
    const call = (method, path, body?) =>
      app.expectOk(method, `/webhooks/${id}${path}`, { token: carol.token, body });

    expect((await call("PATCH", "", { enabled: false })).webhook.enabled).toBe(false);
    await tip(carol);
    expect((await call("POST", "/ping")).delivery).toMatchObject({
      success: false,
      statusCode: 503,
      response: "no",
    });
    const [ping] = receiver.requests;
    expect(
      new Webhook("0123456789abcdef", { format: "raw" }).verify(ping.body, ping.headers),
    ).toEqual({
      event: "webhook.test",
      test: true,
      webhookId: id,
      timestamp: expect.any(String),
    });

    const rotated = await app.expectOk("POST", `/webhooks/${id}/secret`, {
      token: carol.token,
      headers: { "content-type": "application/json" },
    });
    expect(rotated.webhook.secret).toBe(rotated.secret);
    receiver.respond = (_request, response) => response.end();
    await call("PATCH", "", { enabled: true });
    await app.deliver();
    const [, held] = receiver.requests;
    expect(new Webhook(rotated.secret).verify(held.body, held.headers).jarId).toBe("@carol");

    const statuses = async (query) =>
      (await call("GET", `/deliveries${query}`)).deliveries.map(({ status }) => status);
    expect(await statuses("")).toEqual([200, 503]);
    expect(await statuses("?success=false")).toEqual([503]);
    expect(await statuses("?limit=1&offset=1")).toEqual([503]);

    await call("DELETE", "");
    expect(await app.expectOk("GET", "/webhooks", carol)).toEqual({ webhooks: [] });
  });

  it("shows a secret once, and stores neither it nor the URL in the clear", async () => {
    const session = await app.signIn();
    const { secret, ...webhook } = await app.addWebhook(session, " https://hooks.example/t0ken ");
    expect(webhook.url).toBe("https://hooks.example/t0ken");
    expect(await app.expectOk("GET", "/webhooks", session)).toEqual({ webhooks: [webhook] });
    const stored = JSON.stringify(await app.db.selectFrom("endpoints").selectAll().execute());
    expect(stored).not.toContain(secret.slice("whsec_".length));
    expect(stored).not.toContain("t0ken");
  });
});

describe("by default", () => {
  let app;
  beforeAll(async () => {
    app = await startApp({ WEBHOOK_ALLOW_PRIVATE_HOSTS: "" });
  });
  afterAll(() => app.close());

  const add = ({ token }, body) => app.request("POST", "/webhooks", { token, body });

  it.each(["https://localhost./x", "https://0x7f.1/", "https://[::ffff:7f00:1]/"])(
    "refuses to register %s",
    async (url) => {
      const { status, body } = await add(await app.signIn(), { url });
      expect([status, body.error.code]).toEqual([400, "WEBHOOK_URL_NOT_PUBLIC"]);
    },
  );

  it.each([
    ["url", { url: "http://hooks.example" }],
    ["url", { url: "hooks.example" }],
    ["url", { url: "https://hooks.example/\0" }],
    ["secret", { url: "https://hooks.example", secret: "short" }],
  ])("names a bad %s", async (field, request) => {
    const { status, body } = await add(await app.signIn(), request);
    expect([status, Object.keys(body.error.fieldErrors)]).toEqual([400, [field]]);
    expect(body.error.message).toContain(field);
  });

  it("allows five webhooks, also when requests race", async () => {
    const session = await app.signIn();
    const racing = Array.from({ length: 8 }, () => add(session, { url: "https://hooks.example" }));
    const refused = (await Promise.all(racing)).filter(({ status }) => status !== 201);
    expect(refused.map(({ body }) => body.error.code)).toEqual(
      Array(3).fill("WEBHOOK_LIMIT_REACHED"),
    );
  });

  it("answers another creator's webhook as a missing one", async () => {
    const { id } = await app.addWebhook(await app.signIn(), "https://hooks.example");
    const { status, body } = await app.request("DELETE", `/webhooks/${id}`, await app.signIn());
    expect([status, body.error.code]).toEqual([404, "WEBHOOK_NOT_FOUND"]);
  });
});
