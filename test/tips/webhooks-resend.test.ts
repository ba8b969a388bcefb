import { afterAll, beforeAll, expect, it } from "vitest";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { announce, answering, exhaust } from "../admin/world.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";

let app;
beforeAll(async () => {
  app = await startApp({ DELIVERY_RETRY_SCHEDULE: "1m", JWT_EXPIRES_IN: "365d" });
});
afterAll(() => app.close());

async function webhookAnswering(status: number) {
  const receiver = await startReceiver(answering(status));
  const creator = await app.signIn();
  const { id } = await app.addWebhook(creator, receiver.url);
  const call = (method, path, body?) =>
    app.request(method, `/webhooks/${id}${path}`, { token: creator.token, body });
  const latest = async () => (await call("GET", "/deliveries")).body.deliveries[0];
  const resend = async (attempt) => {
    const { status, body } = await call("POST", `/deliveries/${attempt.id}/resend`);
    return [status, body.error?.code ?? body.resent];
  };
  const sentIds = () => receiver.requests.map(({ headers }) => headers["webhook-id"]);
  return { receiver, creator, call, latest, resend, sentIds };
}

it("resends a failed delivery under its first id, with a fresh budget", async () => {
  const { creator, latest, resend, sentIds } = await webhookAnswering(500);
  const [id] = await announce(app, creator);
  await exhaust(app);
  const failed = await latest();
  expect(failed).toMatchObject({
    eventId: id,
    state: "failed",
    reason: "max_attempts_exhausted",
    nextRetryAt: null,
  });

  expect(await resend(failed)).toEqual([202, 1]);
  expect(await resend(failed)).toEqual([409, "DELIVERY_IN_PROGRESS"]);
  await exhaust(app);
  expect(sentIds()).toEqual([id, id, id, id]);
});

it("shows the body and the next retry, sends now when asked, and again once delivered", async () => {
  const { receiver, creator, call, latest, resend } = await webhookAnswering(503);
  await announce(app, creator);
  await app.deliver();
  const waiting = await latest();
  expect(waiting).toMatchObject({ state: "pending", reason: "retry" });
  expect(Date.parse(waiting.nextRetryAt)).toBeGreaterThan(app.clock().getTime());
  expect((await call("GET", `/deliveries/${waiting.id}`)).body.delivery).toEqual({
    ...waiting,
    requestBody: receiver.requests[0].body,
  });

  receiver.respond = answering(200);
  for (const requests of [2, 3]) {
    expect(await resend(waiting)).toEqual([202, 1]);
    await app.deliver();
    expect(receiver.requests).toHaveLength(requests);
    expect(await latest()).toMatchObject({ success: true, state: "delivered" });
  }
});

it("says why it cannot resend", async () => {
  const { creator, call, latest, resend } = await webhookAnswering(200);
  const ping = (await call("POST", "/ping")).body.delivery;
  expect(await resend(ping)).toEqual([409, "DELIVERY_IS_PING"]);
  expect(await resend({ id: "x".repeat(30) })).toEqual([404, "DELIVERY_NOT_FOUND"]);

  await announce(app, creator);
  await app.deliver();
  const attempt = await latest();
  const stranger = await webhookAnswering(200);
  expect(await stranger.resend(attempt)).toEqual([404, "DELIVERY_NOT_FOUND"]);
  await call("PATCH", "", { enabled: false });
  expect(await resend(attempt)).toEqual([409, "WEBHOOK_PAUSED"]);
});

it("refuses a delivery that has been pruned", async () => {
  const { receiver, creator, latest, resend } = await webhookAnswering(500);
  await announce(app, creator);
  await app.deliver();
  const attempt = await latest();
  receiver.respond = answering(200);
  await exhaust(app);
  app.clock.advance(31 * DAY);
  await app.jobs("pruner")[0].runOnce();
  expect(await resend(attempt)).toEqual([410, "DELIVERY_PRUNED"]);
});

it("resends what failed since a time, to this webhook alone", async () => {
  const [own, other] = [await webhookAnswering(500), await webhookAnswering(500)];
  await announce(app, own.creator);
  await exhaust(app);
  app.clock.advance(HOUR);
  const since = app.clock();
  const recent = await announce(app, own.creator, 2);
  await announce(app, other.creator);
  await exhaust(app);

  own.receiver.requests.length = 0;
  own.receiver.respond = answering(200);
  expect((await own.call("POST", "/deliveries/resend", { since })).body).toEqual({ resent: 2 });
  await app.deliver();
  expect(own.sentIds().sort()).toEqual(recent.sort());
  expect(other.sentIds()).toHaveLength(2);

  const { status, body } = await own.call("POST", "/deliveries/resend", { since: "yesterday" });
  expect([status, body.error.message]).toEqual([400, expect.stringContaining("since must be")]);
});

it("allows each caller ten pings a minute, over all their webhooks", async () => {
  const { receiver, creator, call } = await webhookAnswering(200);
  const second = await app.addWebhook(creator, receiver.url);
  for (let n = 0; n < 10; n++) expect((await call("POST", "/ping")).status).toBe(200);
  expect((await app.request("POST", `/webhooks/${second.id}/ping`, creator)).status).toBe(429);
  expect((await (await webhookAnswering(200)).call("POST", "/ping")).status).toBe(200);
});

it.each([
  ["https://discord.com/api/webhooks/1/token", undefined, "discord"],
  ["https://PTB.discordapp.com/api/v10/webhooks/1/token?thread_id=2", undefined, "discord"],
  ["https://discord.com/api/webhooks/1/token", "json", "json"],
  ["https://notdiscord.com/api/webhooks/1/token", undefined, "json"],
  ["https://relay.example/", "discord", "discord"],
])("takes %s with format %s as %s", async (url, format, expected) => {
  expect((await app.addWebhook(await app.signIn(), url, { format })).format).toBe(expected);
});
