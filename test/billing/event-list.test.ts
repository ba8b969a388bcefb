import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { announce, answering, exhaust } from "../admin/world.ts";
import { serverUrl } from "../support/database-server.ts";
import { startReceiver } from "../support/receiver.ts";
import { announceIn, newMerchant, refusalOf, startEdge } from "./merchant-edge.ts";

let app;
beforeAll(async () => {
  app = await startEdge({
    DELIVERY_RETRY_SCHEDULE: "1m",
    NOTIFICATION_RETENTION_DAYS: "1",
    WEBHOOK_DELIVERY_RETENTION_DAYS: "1",
    WEBHOOK_DELIVERY_FAILURE_RETENTION_DAYS: "1",
    WEBHOOK_DELIVERY_PRUNE_BATCH_SIZE: "2",
  });
});
afterAll(() => app.close());

const idsOf = (events) => events.map(({ id }) => id);
const idsSentTo = ({ requests }) => requests.map(({ headers }) => headers["webhook-id"]);

it("lists one's own billing events in pages, either way, by type and after an id", async () => {
  const [merchant, other] = [await newMerchant(app), await newMerchant(app)];
  const events = await merchant.announce(
    "mandate.created",
    "charge.succeeded",
    "charge.failed",
    "charge.succeeded",
  );
  const [theirs] = await other.announce("charge.succeeded");
  const [tipId] = await announce(app, merchant);
  async function walk(query) {
    const seen = [];
    for (let cursor = ""; ;) {
      const { data, nextCursor } = await merchant.ok("GET", `/events?limit=2&${query}${cursor}`);
      seen.push(...data);
      if (nextCursor === null) return seen;
      cursor = `&cursor=${nextCursor}`;
    }
  }

  expect(await walk("")).toEqual(events);
  expect(await walk("order=desc")).toEqual(events.toReversed());
  expect(await walk("type=charge.succeeded")).toEqual([events[1], events[3]]);
  expect(await walk(`after=${events[0].id}`)).toEqual(events.slice(1));
  expect(await walk(`after=${events[0].id}&order=desc`)).toEqual(events.slice(1).reverse());
  expect(await merchant.ok("GET", `/events/${events[2].id}`)).toEqual(events[2]);
  expect((await other.call("GET", `/events/${tipId}`)).status).toBe(404);
  for (const path of [`/events/${theirs.id}`, `/events?after=${theirs.id}`]) {
    expect(refusalOf(await merchant.call("GET", path))).toEqual([404, "EVENT_NOT_FOUND"]);
  }
});

it.runIf(serverUrl)("shows no event ahead of one that has yet to commit", async () => {
  const merchant = await newMerchant(app);
  const slow = await app.db.startTransaction().execute();
  const early = await announceIn(slow, app, merchant, ["mandate.created"]);
  const late = merchant.announce("charge.succeeded");
  const blocked = sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  await expect.poll(async () => (await blocked.execute(app.db)).rows).toHaveLength(1);
  expect(await merchant.eventIds()).toEqual([]);

  await slow.commit().execute();
  const all = idsOf([...early, ...(await late)]);
  expect(await merchant.eventIds()).toEqual(all);
});

it("calls an event undelivered while any endpoint lacks it", async () => {
  const merchant = await newMerchant(app);
  const broken = await startReceiver(answering(500));
  await merchant.addEndpoint((await startReceiver()).url);
  await merchant.addEndpoint(broken.url, { events: ["charge.succeeded"] });
  const [created, paid] = idsOf(await merchant.announce("mandate.created", "charge.succeeded"));
  const undelivered = () => merchant.eventIds("undelivered=true");

  expect(await undelivered()).toEqual([created, paid]);
  await app.deliver();
  expect(await undelivered()).toEqual([paid]);
  await exhaust(app);
  expect(await undelivered()).toEqual([paid]);
  expect(await merchant.eventIds("undelivered=false")).toEqual([created]);

  broken.respond = answering(200);
  expect(await merchant.ok("POST", `/events/${paid}/resend`)).toEqual({ resent: 2 });
  await app.deliver();
  expect(await undelivered()).toEqual([]);
});

it("resends under the same id, also to an endpoint that was added since", async () => {
  const merchant = await newMerchant(app);
  const [{ id }] = await merchant.announce("charge.succeeded");
  const resend = (body?) => merchant.call("POST", `/events/${id}/resend`, body);
  expect(refusalOf(await resend())).toEqual([409, "NO_WEBHOOK_FOR_EVENT"]);

  const [first, second] = [await startReceiver(), await startReceiver()];
  const { id: endpointId } = await merchant.addEndpoint(first.url);
  await merchant.addEndpoint(second.url);
  expect(await resend({ endpointId })).toMatchObject({ status: 202, body: { resent: 1 } });
  expect(refusalOf(await resend({ endpointId }))).toEqual([409, "DELIVERY_IN_PROGRESS"]);
  await app.deliver();
  expect([first, second].map(idsSentTo)).toEqual([[id], []]);

  await merchant.ok("PATCH", `/webhook_endpoints/${endpointId}`, { enabled: false });
  expect(refusalOf(await resend({ endpointId }))).toEqual([409, "WEBHOOK_PAUSED"]);
  expect((await resend()).body).toEqual({ resent: 1 });
  await app.deliver();
  expect([first, second].map(idsSentTo)).toEqual([[id], [id]]);

  const theirs = await (await newMerchant(app)).addEndpoint(first.url);
  expect(refusalOf(await resend({ endpointId: theirs.id }))).toEqual([404, "WEBHOOK_NOT_FOUND"]);
});

it("keeps events, and which of them failed, for 30 days under a retention of one", async () => {
  const merchant = await newMerchant(app);
  await merchant.addEndpoint((await startReceiver(answering(500))).url, {
    events: ["charge.failed"],
  });
  const ids = idsOf(await merchant.announce("mandate.created", "charge.failed", "charge.skipped"));
  await announce(app, merchant);
  await exhaust(app);
  const pruner = app.jobs("pruner").find(({ name }) => name === "pruner");
  async function pruneAfter(days) {
    app.clock.advance(days * DAY);
    while ((await pruner.runOnce()) < 1000);
  }

  await pruneAfter(29);
  expect(await merchant.eventIds()).toEqual(ids);
  expect(await merchant.eventIds("undelivered=true")).toEqual([ids[1]]);
  expect(
    (await app.expectOk("GET", "/notifications", { token: merchant.token })).notifications,
  ).toEqual([]);

  await pruneAfter(1);
  expect(await merchant.eventIds()).toEqual([]);
});
