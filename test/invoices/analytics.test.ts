import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Pruner } from "../../src/delivery/pruner.ts";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { newAddress, startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({ NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS: "1" });
  app.clock.advance(DAY - (app.clock().getTime() % DAY));
});
afterAll(() => app.close());

const get = (path) => app.asOperator("GET", `/analytics${path}`);
const today = () => app.clock().toISOString().slice(0, 10);

it("counts sends at once, the same after the tally, and past the journal's retention", async () => {
  expect(await get("")).toEqual({ total: 0, byChannel: {}, byTrigger: {} });
  const good = await startReceiver();
  const bad = await startReceiver((_request, response) => response.writeHead(500).end());
  const address = newAddress();
  await app.subscribe(address, "webhook", good.url, ["invoice_submitted", "invoice_funded"]);
  await app.subscribe(address, "webhook", bad.url);
  await app.subscribe(address, "email", "ada@example.com");
  const creator = await app.creator("alice");
  await app.addWebhook(creator, good.url);
  app.splitter.tip({ from: newAddress(), jarId: creator.jarId, amount: 10_000_000n, message: "" });

  const firstDay = today();
  await app.funded(address);
  app.clock.advance(3 * DAY);
  await app.run("tally");
  await app.funded(address);
  expect(good.requests).toHaveLength(5);

  const all = async () => ({
    ...(await get("")),
    ...(await get("/channel-comparison")),
    ...(await get("/trends?days=9999")),
  });
  const expected = {
    total: 6,
    byChannel: { email: 2, webhook: 4 },
    byTrigger: { invoice_funded: 4, invoice_submitted: 2 },
    channels: [
      { channel: "email", sent: 2, failed: 0, successRate: 1 },
      { channel: "webhook", sent: 4, failed: 2, successRate: 0.5 },
    ],
    trends: [firstDay, today()].map((date) => ({ date, count: 3 })),
  };
  expect(await all()).toEqual(expected);
  expect((await get("/trends?days=1")).trends).toEqual(expected.trends.slice(1));
  expect((await get("/trends?days=soon")).trends).toEqual(expected.trends);

  app.clock.advance(HOUR);
  await Promise.all([app.run("tally"), app.run("tally")]);
  app.clock.advance(100 * DAY);
  await new Pruner(app.engine).runOnce();
  expect(await app.db.selectFrom("deliveries").selectAll().execute()).toEqual([]);
  expect(await all()).toEqual(expected);
});

it("counts a history of many batches once, also where many settled at one instant", async () => {
  const before = (await get("")).total;
  await sql`
    with stored as (
      insert into events
      select seq, ${app.clock()}::timestamptz + seq / 700 * interval '1 second',
        'invoices', 'someone', 'invoice_paid', seq, '{}'
      from generate_series(1001, 6000) seq returning *
    )
    insert into deliveries (event_seq, endpoint_id, channel, state, queued_at, due_at, settled_at)
    select seq, 1, 'sms', 'delivered', created_at, created_at, created_at from stored
  `.execute(app.db);
  app.clock.advance(HOUR);
  await app.run("tally");
  await app.db.deleteFrom("deliveries").execute();
  expect((await get("")).total).toBe(before + 5000);
});
