import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { BILLING_EVENT_TYPES, constructEvent } from "../../src/client/index.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { ADMIN_TOKEN, announce, answering, exhaust } from "../admin/world.ts";
import { startProviders } from "../support/providers.ts";
import { startReceiver } from "../support/receiver.ts";
import { newMerchant, refusalOf, startEdge } from "./merchant-edge.ts";

let app, providers;
beforeAll(async () => {
  providers = await startProviders();
  app = await startEdge({ ...providers.settings, ADMIN_TOKEN, DELIVERY_RETRY_SCHEDULE: "1m" });
});
afterAll(() => Promise.all([app.close(), providers.close()]));

async function endpointAnswering(status = 200, more = {}) {
  const receiver = await startReceiver(answering(status));
  const merchant = await newMerchant(app);
  const endpoint = await merchant.addEndpoint(receiver.url, more);
  const path = `/webhook_endpoints/${endpoint.id}`;
  async function deliver(...types) {
    await merchant.announce(...types);
    await app.deliver();
    return receiver.requests.at(-1);
  }
  const typesReceived = () => receiver.requests.map(({ body }) => JSON.parse(body).type);
  return { receiver, merchant, endpoint, path, deliver, typesReceived };
}

/** For each secret, how many of the two headers it has signed. */
function signedBy({ headers, body }, ...secrets) {
  const timestamp = headers["webhook-timestamp"];
  const [time, ...digests] = headers["jorvi-signature"].split(",");
  expect(time).toBe(`t=${timestamp}`);
  return secrets.map((secret) => {
    const jorvi = createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex");
    const standard = new Webhook(secret).sign(
      headers["webhook-id"],
      new Date(timestamp * 1000),
      body,
    );
    return (
      Number(digests.includes(`v1=${jorvi}`)) +
      Number(headers["webhook-signature"].split(" ").includes(standard))
    );
  });
}

it("registers by URL alone, shows the secret once, and signs as Jorvi does", async () => {
  const { merchant, endpoint, path, deliver } = await endpointAnswering();
  const { secret, ...shown } = endpoint;
  expect(secret).toMatch(/^whsec_/);
  expect(shown).toMatchObject({ enabled: true, events: BILLING_EVENT_TYPES });
  expect(await merchant.ok("GET", path)).toEqual(shown);
  expect(await merchant.ok("GET", "/webhook_endpoints")).toEqual({
    data: [shown],
    nextCursor: null,
  });

  const request = await deliver("charge.succeeded");
  expect(request.headers["jorvi-signature"]).toMatch(/^t=\d+,v1=[\da-f]{64}$/);
  expect(signedBy(request, secret)).toEqual([2]);
});

it("sends only the types asked for, and keeps tips and billing apart", async () => {
  const { merchant, path, deliver, typesReceived } = await endpointAnswering(200, {
    events: [" Charge.Succeeded"],
  });
  const forTips = await startReceiver();
  const webhook = await app.addWebhook(merchant, forTips.url);
  await announce(app, merchant);
  await deliver("mandate.created", "charge.succeeded");
  await merchant.ok("PATCH", path, { events: ["mandate.revoked"] });
  await deliver("charge.succeeded", "mandate.revoked");

  expect(typesReceived()).toEqual(["charge.succeeded", "mandate.revoked"]);
  expect(forTips.requests).toHaveLength(1);
  expect((await merchant.ok("GET", `/webhook_endpoints/${webhook.id}`)).events).toEqual([
    "tip.received",
  ]);
  expect((await merchant.call("PATCH", path, { events: ["invoice_paid"] })).status).toBe(400);
});

it("keeps events while paused, and sends them to the address it has when resumed", async () => {
  const { merchant, path, deliver } = await endpointAnswering();
  expect(await merchant.ok("PATCH", path, { enabled: false })).toMatchObject({
    disabledReason: "owner",
  });
  expect(await deliver("charge.succeeded")).toBeUndefined();

  const moved = await startReceiver();
  await merchant.ok("PATCH", path, { enabled: true, url: moved.url });
  await app.deliver();
  expect(moved.requests).toHaveLength(1);
});

it("signs with both secrets during an overlap, through a change of encryption key", async () => {
  const { receiver, merchant, endpoint, path, deliver } = await endpointAnswering();
  const rotated = await merchant.ok("POST", `${path}/rotate_secret`, { overlapSeconds: 3600 });
  expect(Date.parse(rotated.previousSecretExpiresAt) - Date.parse(rotated.updatedAt)).toBe(HOUR);
  const secrets = [endpoint.secret, rotated.secret];
  async function signatures() {
    await merchant.ok("POST", `${path}/ping`);
    return [receiver.requests.at(-1), await deliver("charge.succeeded")].flatMap((request) =>
      signedBy(request, ...secrets),
    );
  }

  const { columns } = await app.expectOk("POST", "/api/admin/keys/rotate", {
    root: true,
    token: ADMIN_TOKEN,
    body: { alone: true },
  });
  expect(columns).toContainEqual(
    expect.objectContaining({ column: "endpoints.previousSecret", resealed: 1 }),
  );
  expect(await signatures()).toEqual([2, 2, 2, 2]);

  app.clock.advance(HOUR);
  expect(await signatures()).toEqual([0, 2, 0, 2]);
  expect((await merchant.ok("GET", path)).previousSecretExpiresAt).toBeNull();
});

it("ends every earlier secret at once when no overlap is asked for", async () => {
  const { merchant, endpoint, path, deliver } = await endpointAnswering();
  const rotate = (body?) => merchant.call("POST", `${path}/rotate_secret`, body);
  for (const body of [{ overlapSeconds: 86_401 }, { overlapSeconds: -1 }, { overlap: 60 }]) {
    expect((await rotate(body)).body.error.message).toContain("overlap");
  }
  const [second, third] = [await rotate({ overlapSeconds: 86_400 }), await rotate()];
  const secrets = [endpoint.secret, second.body.secret, third.body.secret];
  expect(signedBy(await deliver("charge.succeeded"), ...secrets)).toEqual([0, 0, 2]);
});

it("pings with an event that the client accepts", async () => {
  const { receiver, merchant, endpoint, path } = await endpointAnswering(418);
  expect(await merchant.ok("POST", `${path}/ping`)).toMatchObject({
    success: false,
    statusCode: 418,
  });
  const [{ body, headers }] = receiver.requests;
  expect(
    constructEvent(body, headers["jorvi-signature"], endpoint.secret, { now: app.clock() }),
  ).toMatchObject({
    id: headers["webhook-id"],
    type: "webhook.test",
    data: { endpointId: endpoint.id },
  });
});

it("pages through attempts, shows what was sent, and resends what failed", async () => {
  const { receiver, merchant, path } = await endpointAnswering(500);
  await merchant.announce("mandate.created", "charge.succeeded");
  await exhaust(app);
  const first = await merchant.ok("GET", `${path}/deliveries?limit=3`);
  const rest = await merchant.ok("GET", `${path}/deliveries?limit=3&cursor=${first.nextCursor}`);
  expect([...first.data, ...rest.data].map(({ attempt }) => attempt)).toEqual([2, 2, 1, 1]);
  expect(rest.nextCursor).toBeNull();
  const attempt = await merchant.ok("GET", `${path}/deliveries/${first.data[0].id}`);
  expect(attempt).toMatchObject({ state: "failed", statusCode: 500 });
  expect(receiver.requests.map(({ body }) => body)).toContain(attempt.requestBody);

  receiver.respond = answering(200);
  expect(await merchant.ok("POST", `${path}/deliveries/${attempt.id}/resend`)).toEqual({
    resent: 1,
  });
  expect(await merchant.ok("POST", `${path}/deliveries/resend`, { since: "2020-01-01" })).toEqual({
    resent: 1,
  });
  await app.deliver();
  expect((await merchant.ok("GET", `${path}/deliveries?success=true`)).data).toHaveLength(2);
});

it("sends nothing more to an endpoint that is deleted", async () => {
  const { receiver, merchant, path } = await endpointAnswering();
  await merchant.announce("charge.succeeded");
  await merchant.ok("DELETE", path);
  await app.deliver();
  expect(receiver.requests).toEqual([]);
  expect(refusalOf(await merchant.call("GET", path))).toEqual([404, "WEBHOOK_NOT_FOUND"]);
});

it("tells the merchant by their creator's mail and feed when it is paused for failing", async () => {
  const { receiver, merchant, endpoint, path, deliver } = await endpointAnswering(500);
  const { token } = merchant;
  await app.expectOk("PATCH", "/creators/me", { token, body: { email: "shop@example.com" } });
  const [link] = /\/creators\/email\/confirm\?token=[\w.-]+/.exec(providers.mails.at(-1).text);
  await app.expectOk("POST", link);

  await deliver("charge.succeeded");
  for (let day = 0; day < 5; day++) {
    app.clock.advance(DAY + MINUTE);
    await deliver("charge.succeeded");
  }

  expect(await merchant.ok("GET", path)).toMatchObject({ disabledReason: "failing" });
  const mail = providers.mails.find(({ subject }) => subject === "One of your webhooks was paused");
  expect(mail.text).toContain("For billing, added");
  expect(mail.text).not.toMatch(/[\da-f]{8}-[\da-f]{4}-|\d-\d\dT\d/);
  const { notifications } = await app.expectOk("GET", "/notifications", { token });
  expect(notifications.find(({ type }) => type === "WEBHOOK_PAUSED").payload).toEqual({
    webhookId: endpoint.id,
    url: receiver.url,
    statusCode: 500,
  });
  expect(await merchant.eventIds()).toHaveLength(6);
});

it("refuses a private address when adding and when changing, and a sixth endpoint", async () => {
  const strict = await startEdge({ WEBHOOK_ALLOW_PRIVATE_HOSTS: "false" });
  onTestFinished(() => strict.close());
  const merchant = await newMerchant(strict);
  const url = (await startReceiver()).url.replace("http:", "https:");
  const notPublic = [400, "WEBHOOK_URL_NOT_PUBLIC"];
  expect(refusalOf(await merchant.call("POST", "/webhook_endpoints", { url }))).toEqual(notPublic);

  const added = [];
  for (let n = 0; n < 5; n++)
    added.unshift((await merchant.addEndpoint(`https://shop.example/${n}`)).id);
  const path = `/webhook_endpoints/${added[0]}`;
  expect(refusalOf(await merchant.call("PATCH", path, { url, enabled: false }))).toEqual(notPublic);
  expect((await merchant.ok("GET", path)).enabled).toBe(true);
  const sixth = await merchant.call("POST", "/webhook_endpoints", { url: "https://shop.example/" });
  expect(refusalOf(sixth)).toEqual([409, "WEBHOOK_LIMIT_REACHED"]);

  const first = await merchant.ok("GET", "/webhook_endpoints?limit=3");
  const rest = await merchant.ok("GET", `/webhook_endpoints?cursor=${first.nextCursor}`);
  expect([...first.data, ...rest.data].map(({ id }) => id)).toEqual(added);
});
