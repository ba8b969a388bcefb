import { afterAll, beforeAll, expect, it } from "vitest";
import { HOUR } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({ NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS: "2" });
});
afterAll(() => app.close());

const answering = (status) => (_request, response) => response.writeHead(status).end();

/** A webhook with one event that failed for good, and one that awaits a retry. */
async function brokenWebhook() {
  const [ada, receiver] = [await app.party(), await startReceiver(answering(503))];
  const { id } = (await ada.subscribe("webhook", receiver.url)).body.subscription;
  const lost = await app.funded(ada.address);
  app.clock.advance(HOUR);
  await app.deliver();
  const waiting = await app.funded(ada.address);
  return {
    ...{ ada, receiver, lost, waiting },
    post: (path) => ada.call("POST", `/subscriptions/${id}${path}`),
    logs: async () => (await ada.call("GET", `/subscriptions/${id}/logs`)).body.logs,
    listed: async () =>
      (await ada.call("GET", `/subscriptions/${ada.address}`)).body.subscriptions[0],
    /** Mends the receiver, and returns the invoices that it then hears of. */
    async arrivals() {
      const before = receiver.requests.length;
      receiver.respond = answering(200);
      await app.deliver();
      return receiver.requests.slice(before).map(({ body }) => JSON.parse(body).invoice.id);
    },
  };
}

it("shows what failed and what waits, and sends it all again in one call", async () => {
  const webhook = await brokenWebhook();
  expect(await webhook.listed()).toMatchObject({
    failed: 1,
    pending: 1,
    failing_since: expect.any(Number),
  });
  expect(await webhook.logs()).toMatchObject([
    { status: "pending", reason: "retry", next_attempt_at: expect.any(Number) },
    { status: "failed", reason: "max_attempts_exhausted", next_attempt_at: null },
  ]);

  expect(await webhook.post("/resend")).toMatchObject({ status: 202, body: { resent: 2 } });
  expect((await webhook.arrivals()).sort()).toEqual([webhook.lost, webhook.waiting].sort());
  expect(await webhook.listed()).toMatchObject({ failed: 0, pending: 0, failing_since: null });
});

it("sends one event again, but never another subscriber's", async () => {
  const [webhook, stranger] = [await brokenWebhook(), await brokenWebhook()];
  const [, failed] = await webhook.logs();
  expect((await stranger.post(`/logs/${failed.id}/resend`)).status).toBe(404);
  expect((await webhook.post(`/logs/${failed.id + 1}/resend`)).status).toBe(404);

  expect((await webhook.post(`/logs/${failed.id}/resend`)).body).toEqual({ resent: 1 });
  expect(await webhook.arrivals()).toEqual([webhook.lost]);
});

it("counts what is kept for a paused webhook", async () => {
  const webhook = await brokenWebhook();
  webhook.receiver.respond = answering(410);
  await app.funded(webhook.ada.address);
  const kept = await app.funded(webhook.ada.address);
  expect(await webhook.listed()).toMatchObject({ paused: true, pending: 3 });
  expect((await webhook.logs())[0]).toMatchObject({
    ...{ invoice_id: kept, status: "pending" },
    ...{ reason: "paused", next_attempt_at: null },
  });
});
