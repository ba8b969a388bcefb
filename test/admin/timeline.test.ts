import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { ADMIN_TOKEN, announce, settleReady } from "./world.ts";

let app, creator;
beforeAll(async () => {
  app = await startApp({ ADMIN_TOKEN });
  // To 01:10 UTC, away from the edges of an hour and a day.
  app.clock.advance(DAY - (app.clock().getTime() % DAY) + (7 / 6) * HOUR);
  creator = await app.signIn();
  await app.addWebhook(creator, "http://127.0.0.1:9");
});
afterAll(() => app.close());

const get = (path) =>
  app.expectOk("GET", `/api/admin/deliveries/${path}`, { token: ADMIN_TOKEN, root: true });

async function webhooks(query) {
  const { periods } = await get(`timeline?${query}`);
  return periods.map(({ channels: [{ delivered, failed }] }) => [delivered, failed]);
}

it("counts outcomes by hour and by day, the same before the tally and without the journal", async () => {
  await announce(app, creator, 3);
  await settleReady(app, "delivered");
  app.clock.advance(2 * HOUR);
  await announce(app, creator, 2);
  await settleReady(app, "failed", "expired");
  app.clock.advance(HOUR / 6);
  const hours = [
    [0, 0],
    [3, 0],
    [0, 0],
    [0, 2],
  ];
  expect(await webhooks("count=4")).toEqual(hours);

  await app.jobs("tally")[0].runOnce();
  expect(await webhooks("count=4")).toEqual(hours);
  await sql`truncate deliveries`.execute(app.db);
  expect(await webhooks("count=4")).toEqual(hours);
  expect(await webhooks("step=day&count=2")).toEqual([
    [0, 0],
    [3, 2],
  ]);
});

it("measures each channel's queue, for the operator and in the metrics", async () => {
  await announce(app, creator, 2);
  expect((await get("queue")).channels).toEqual([
    {
      channel: "webhook",
      ready: 2,
      waiting: 0,
      held: 0,
      oldestDueAt: expect.any(String),
      nextDueAt: null,
    },
    { channel: "email", ready: 0, waiting: 0, held: 0, oldestDueAt: null, nextDueAt: null },
    { channel: "sms", ready: 0, waiting: 0, held: 0, oldestDueAt: null, nextDueAt: null },
  ]);

  app.clock.advance(HOUR);
  const metrics = await app.engine.metrics.metrics();
  expect(metrics).toContain('ledgerbell_queue_depth{channel="webhook",state="ready"} 2\n');
  expect(metrics).toMatch(/oldest_due_delivery_age_seconds\{channel="webhook"\} 36\d\d\b/);
  expect(metrics).toContain('oldest_due_delivery_age_seconds{channel="sms"} 0\n');
  expect(metrics).toContain('ledgerbell_channel_blocked{channel="email"} 0\n');
});
