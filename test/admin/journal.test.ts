import { sql } from "kysely";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { MOST_COUNTED } from "../../src/delivery/admin/summary.ts";
import { HOUR } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";
import { ADMIN_TOKEN, announce, answering, exhaust, settleReady } from "./world.ts";

let app, creator, receiver;
beforeAll(async () => {
  app = await startApp({ ADMIN_TOKEN, DELIVERY_RETRY_SCHEDULE: "1m" });
});
beforeEach(async () => {
  await sql`truncate deliveries, requeues`.execute(app.db);
  receiver = await startReceiver(answering(500, "broken"));
  creator = await app.signIn();
  await app.addWebhook(creator, `${receiver.url}/private-path`);
});
afterAll(() => app.close());

const call = (method, path, body?, token = ADMIN_TOKEN) =>
  app.request(method, `/api/admin${path}`, { token, body, root: true });
const get = async (path) => (await call("GET", path)).body;
const requeue = async (filters) =>
  (await call("POST", "/deliveries/requeue", { operator: "ada", ...filters })).body.requeued;

it("answers nobody but the operator", async () => {
  for (const token of ["", creator.token, `${ADMIN_TOKEN}x`]) {
    expect((await call("GET", "/deliveries/summary", undefined, token)).status).toBe(401);
    expect((await call("POST", "/keys/rotate", {}, token)).status).toBe(401);
  }
});

it("follows a delivery from pending to failed and, requeued, to delivered", async () => {
  const [eventId] = await announce(app, creator);
  await app.deliver();
  app.clock.advance(HOUR);
  const summary = await get("/deliveries/summary");
  expect(summary).toMatchObject({ pending: 1, failed: 0, maxPendingAttempts: 1 });
  expect(summary.oldestPendingAgeMs).toBeGreaterThanOrEqual(HOUR);

  await exhaust(app);
  const failed = await get("/deliveries?status=Failed");
  expect(failed.deliveries).toMatchObject([
    { eventId, outcomeReason: "max_attempts_exhausted", attempts: 2, lastError: "500 broken" },
  ]);
  expect(JSON.stringify(failed)).not.toMatch(/private-path|127\.0\.0\.1/);

  const [{ id }] = failed.deliveries;
  const again = () => call("POST", `/deliveries/${id}/requeue`, { operator: " Ada " });
  expect((await again()).body).toEqual({ requeued: 1 });
  expect((await again()).status).toBe(404);
  expect((await get("/deliveries?status=pending")).deliveries).toMatchObject([
    { id, outcomeReason: null, attempts: 0, lastError: "500 broken" },
  ]);
  expect((await get("/requeues")).requeues).toMatchObject([
    { role: "operator", name: "Ada", deliveryIds: [id] },
  ]);

  receiver.respond = answering(200);
  await app.deliver();
  expect(await get("/deliveries/summary")).toEqual({
    pending: 0,
    delivered: 1,
    failed: 0,
    estimated: [],
    failedByReason: {},
    oldestPendingAgeMs: null,
    maxPendingAttempts: 0,
  });
});

it("requeues only what matches every filter, and audits each of many once", async () => {
  await announce(app, creator, 2);
  await settleReady(app, "failed", "expired");
  app.clock.advance(HOUR);
  const since = app.clock();
  await announce(app, creator, 2500);
  await settleReady(app, "failed", "expired");
  await announce(app, creator, 3);
  await settleReady(app, "failed", "unreadable");
  await announce(app, creator);
  await settleReady(app, "delivered");
  expect((await get("/deliveries/summary")).failedByReason).toEqual({
    expired: 2502,
    unreadable: 3,
  });

  expect(await requeue({ channel: "sms" })).toBe(0);
  expect(await requeue({ product: "invoices" })).toBe(0);
  expect(await requeue({ reason: "expired", channel: "webhook", product: "tips", since })).toBe(
    2500,
  );
  expect(await requeue({ all: true })).toBe(5);

  const first = await get("/requeues?limit=3");
  const second = await get(`/requeues?cursor=${first.nextCursor}`);
  const batches = [...first.requeues, ...second.requeues].map(({ deliveryIds }) => deliveryIds);
  expect(batches.map(({ length }) => length)).toEqual([5, 500, 1000, 1000]);
  expect(new Set(batches.flat()).size).toBe(2505);
});

it.each(["pending", "failed"])("pages through %s deliveries of one instant", async (status) => {
  const ids = await announce(app, creator, 7);
  if (status === "failed") await settleReady(app, "failed", "expired");
  const seen = [];
  for (let cursor = ""; cursor !== "&cursor=null";) {
    const page = await get(`/deliveries?status=${status}&limit=3${cursor}`);
    seen.push(...page.deliveries.map(({ eventId }) => eventId));
    cursor = `&cursor=${page.nextCursor}`;
  }
  expect(seen).toEqual(status === "failed" ? ids.reverse() : ids);
});

it("estimates a long history, and says so", async () => {
  const total = MOST_COUNTED + 5000;
  await sql`
    insert into deliveries (event_seq, endpoint_id, channel, state, queued_at, due_at, settled_at)
    select n, 0, 'webhook', 'delivered', now(), now(), now() from generate_series(1, ${total}) n
  `.execute(app.db);
  await sql`analyze deliveries`.execute(app.db);
  expect(await get("/deliveries/summary")).toMatchObject({
    delivered: total,
    failed: 0,
    estimated: ["delivered"],
  });
});

it.each([
  [{ operator: "ada" }, "or else all"],
  [{ operator: "ada", all: true, chanel: "sms" }, "chanel"],
  [{ operator: " ", all: true }, "operator"],
  [{ operator: "ada", reason: "bored" }, "reason"],
  [{ operator: "ada", since: "2027-02-30" }, "since"],
])("refuses to requeue %j", async (body, cause) => {
  const answer = await call("POST", "/deliveries/requeue", body);
  expect([answer.status, answer.body.error.message]).toEqual([400, expect.stringContaining(cause)]);
});
