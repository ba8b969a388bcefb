import fc from "fast-check";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createEndpoint } from "../../src/delivery/endpoints/endpoints.ts";
import { publish } from "../../src/delivery/events.ts";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { announce, answering } from "../admin/world.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";

let app;
beforeAll(async () => {
  app = await startApp({ JWT_EXPIRES_IN: "365d" });
});
afterAll(() => app.close());

const feed = ({ token }, query = "") => app.expectOk("GET", `/notifications?${query}`, { token });
const mark = async ({ token }, body) =>
  (await app.expectOk("POST", "/notifications/read", { token, body })).markedRead;

async function everyPage(creator, query) {
  const all = [];
  for (let cursor = ""; ;) {
    const { notifications, nextCursor } = await feed(creator, `limit=3&${query}${cursor}`);
    all.push(...notifications);
    if (nextCursor === null) return all;
    cursor = `&offset=9&cursor=${nextCursor}`;
  }
}

it("shows a tip, and keeps the time at which it was first read", async () => {
  const alice = await app.creator("alice");
  const from = app.splitter.admin;
  const txHash = app.splitter.tip({ from, jarId: "@alice", amount: 25_000_000n, message: "Hi" });
  await app.index();
  const { notifications, ...rest } = await feed(alice);
  expect(rest).toEqual({ unreadCount: 1, nextCursor: null });
  const [ledger, text] = [app.chain.latestLedger, expect.any(String)];
  expect(notifications).toEqual([
    {
      id: text,
      type: "TIP_RECEIVED",
      payload: { from, amount: "25000000", message: "Hi", ledger, timestamp: text, txHash },
      sent: false,
      sentAt: null,
      read: false,
      readAt: null,
      createdAt: text,
    },
  ]);

  const notificationIds = [notifications[0].id, notifications[0].id, "no-such-id"];
  expect(await mark(await app.signIn(), { notificationIds })).toBe(0);
  expect(await mark(alice, { notificationIds })).toBe(1);
  const [first] = (await feed(alice)).notifications;
  app.clock.advance(MINUTE);
  await announce(app, alice);
  expect(await mark(alice, { all: true })).toBe(1);
  const [second, firstAgain] = (await feed(alice)).notifications;
  expect(firstAgain).toEqual(first);
  expect(second.readAt > first.readAt).toBe(true);
});

it("tells of a webhook that fails and is paused, with its URL while it exists", async () => {
  const { url } = await startReceiver(answering(410));
  const creator = await app.signIn();
  const { id: webhookId } = await app.addWebhook(creator, url);
  await announce(app, creator);
  await app.deliver();
  const payload = { webhookId, url, statusCode: 410 };
  expect((await feed(creator, "limit=2")).notifications).toMatchObject([
    { type: "WEBHOOK_FAILED", payload },
    { type: "WEBHOOK_PAUSED", payload },
  ]);
  await app.expectOk("DELETE", `/webhooks/${webhookId}`, creator);
  expect((await feed(creator)).notifications[0].payload).toEqual({ ...payload, url: null });
});

it("says when a mail or its digest was accepted, and never shows the address", async () => {
  const creator = await app.signIn();
  const owner = { product: "tips", recipient: creator.id, channel: "email" };
  const address = app.engine.vault.seal("alice@example.org");
  const mailbox = await createEndpoint(
    app.db,
    { ...owner, address, secret: null, eventTypes: ["tip.received"] },
    { most: 1, now: app.clock() },
  );
  await announce(app, creator, 4);
  const [refused, digested, digestRefused, mailed] = (await feed(creator)).notifications;
  const settledAt = app.clock();
  const settle = ({ id }, state, digest?) =>
    app.db
      .updateTable("deliveries")
      .set({ state, settledAt, digestSeq: digest?.id ?? null })
      .where("eventSeq", "=", id)
      .execute();
  await settle(digested, "digested", mailed);
  await settle(digestRefused, "digested", refused);
  await settle(mailed, "delivered");
  await settle(refused, "failed");
  const time = settledAt.toISOString();
  const sentAts = (await feed(creator)).notifications.map(({ sentAt }) => sentAt);
  expect(sentAts).toEqual([null, time, null, time]);

  const payload = JSON.stringify({
    endpointId: mailbox.publicId,
    channel: "email",
    statusCode: 550,
  });
  const notice = { id: "notice", type: "endpoint.failed", recipient: creator.id, payload };
  await publish(app.db, "tips", [notice], app.clock());
  const shown = await feed(creator);
  expect(shown.notifications[0].type).toBe("EMAIL_FAILED");
  expect(JSON.stringify(shown)).not.toContain("example.org");
});

it("agrees with a plain list, over random publishing, reading and pruning", async () => {
  const picks = fc.uniqueArray(fc.nat(11), { minLength: 1, maxLength: 4 });
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ tips: fc.integer({ min: 1, max: 5 }) }) },
    { weight: 3, arbitrary: fc.record({ read: picks }) },
    { weight: 2, arbitrary: fc.record({ prune: picks }) },
    { weight: 1, arbitrary: fc.constantFrom({ all: true }, { other: true }) },
  );
  const history = fc.asyncProperty(fc.array(step, { minLength: 8 }), async (steps) => {
    const creator = await app.signIn();
    let model = [];
    const picked = (indexes) => model.filter((_, index) => indexes.includes(index));
    for (const { tips, read, prune, all, other } of steps) {
      if (other) await announce(app, creator, 2, "tip.received_other_token");
      if (tips) {
        await announce(app, creator, tips);
        const { notifications } = await feed(creator, `limit=${tips}`);
        model.unshift(...notifications.map(({ id }) => ({ id, read: false })));
      }
      if (read || all) {
        const chosen = all ? model : picked(read);
        const body = all ? { all } : { notificationIds: ["0", ...chosen.map(({ id }) => id)] };
        expect(await mark(creator, body)).toBe(chosen.filter((each) => !each.read).length);
        for (const each of chosen) each.read = true;
      }
      if (prune) {
        const seqs = picked(prune).map(({ id }) => id);
        await sql`delete from events where seq = any(${seqs}::bigint[])`.execute(app.db);
        model = model.filter(({ id }) => !seqs.includes(id));
      }
      const unread = model.filter((each) => !each.read);
      expect(await feed(creator, "unread=true&offset=1&limit=2")).toMatchObject({
        unreadCount: unread.length,
        notifications: unread.slice(1, 3),
      });
    }
    expect(await everyPage(creator, "unread=false")).toMatchObject(model);
    expect(await everyPage(creator, "unread=true")).toMatchObject(model.filter((e) => !e.read));
  });
  await fc.assert(history, { seed: 7, numRuns: 12 });
});

it("counts exactly when publishing, reading and pruning race", async () => {
  const creators = [await app.signIn(), await app.signIn()];
  const prune = sql`
    delete from events where seq in (
      select seq from events where recipient in (${sql.join(creators.map(({ id }) => id))})
      order by seq limit 7)`;
  for (let round = 0; round < 15; round++) {
    const racing = creators.map(async (creator) => {
      const ids = (await feed(creator)).notifications.map(({ id }) => id);
      const body = round % 3 ? { notificationIds: ["0", ...ids.slice(-4)] } : { all: true };
      await Promise.all([announce(app, creator, 8), mark(creator, body), prune.execute(app.db)]);
    });
    await Promise.all(racing);
    for (const creator of creators) {
      const { notifications, unreadCount } = await feed(creator, "limit=100");
      expect(unreadCount).toBe(notifications.filter(({ read }) => !read).length);
    }
  }
});

it("forgets all about a feed whose events are past their retention", async () => {
  const creator = await app.signIn();
  await announce(app, creator, 3);
  await mark(creator, { notificationIds: [(await feed(creator)).notifications[1].id] });
  app.clock.advance(91 * DAY);
  await app.jobs("pruner")[0].runOnce();
  expect(await feed(creator)).toEqual({ notifications: [], unreadCount: 0, nextCursor: null });
  const kept = await sql`select from feeds where recipient = ${creator.id}`.execute(app.db);
  expect(kept.rows).toEqual([]);
});

it.each([
  ["GET", "?cursor=nonsense", undefined, "INVALID_CURSOR"],
  ["GET", "?cursor=", undefined, "BAD_REQUEST"],
  ["POST", "/read", { all: false }, "BAD_REQUEST"],
  ["POST", "/read", { notificationIds: [] }, "BAD_REQUEST"],
  ["POST", "/read", { notificationIds: ["1"], all: true }, "BAD_REQUEST"],
])("refuses %s %s %j", async (method, path, body, code) => {
  const { token } = await app.signIn();
  const answer = await app.request(method, `/notifications${path}`, { token, body });
  expect([answer.status, answer.body.error.code]).toEqual([400, code]);
});
