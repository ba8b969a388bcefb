import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { Registry } from "prom-client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { serveWebSocket } from "../../src/app/websocket.ts";
import { routeUpgrades } from "../../src/delivery/channels/websocket/upgrades.ts";
import { publish } from "../../src/delivery/events.ts";
import { DAY, MINUTE, SECOND } from "../../src/platform/clock.ts";
import { createServer } from "../../src/platform/http/server.ts";
import { startLoop } from "../../src/platform/loop.ts";
import { startApp } from "../support/app.ts";
import { openSocket } from "../support/socket.ts";
import { someWallet } from "../tips/world.ts";

const token = "operator-token-for-sockets";

let app;
beforeAll(async () => {
  app = await startApp({ NOTIFICATIONS_WS_AUTH_TOKEN: token, WS_MAX_CONNECTIONS_PER_IP: "50" });
});
afterAll(() => app.close());

/** Another process on the same database, with two products whose recipients are addresses. */
async function startProcess(settings = {}) {
  const hooks = { queries: 0, beforeShow: async () => undefined };
  const byAddress = () => ({
    recipients: async (addresses) => new Map(addresses.map((address) => [address, address])),
    async show(events) {
      await hooks.beforeShow();
      return events.map(({ payload }) => JSON.parse(payload));
    },
  });
  const db = app.db.withPlugin({
    transformQuery: ({ node }) => node,
    transformResult: async ({ result }) => (hooks.queries++, result),
  });
  const engine = {
    ...app.engine,
    settings: { ...app.engine.settings, ...settings },
    metrics: new Registry(),
    db,
    requestDb: db,
  };
  const server = await createServer(engine);
  server.post("/echo", ({ body }) => body);
  const products = ["bills", "orders"].map((product) => ({
    audience: { product, byAddress: byAddress() },
  }));
  const [feed, heartbeat] = serveWebSocket(server, engine, products).jobs;
  const url = await server.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());

  const open = (options = {}) => openSocket(url, { token, ...options });
  return Object.assign(hooks, {
    server,
    url,
    feed,
    heartbeat,
    open,
    async following(fields, options?) {
      const client = await open(options);
      await client.subscribe(fields);
      return client;
    },
    async runFeed() {
      while ((await feed.runOnce()) === 0);
    },
    connections: async () => (await engine.metrics.getMetricsAsJSON())[0].values[0].value,
  });
}

let published = 0;

/** Publishes `count` events, each once for every party, and answers their ids. */
async function announce(parties, count = 1, { product = "bills", body = {} } = {}) {
  const ids = Array.from({ length: count }, () => `event-${published++}`);
  const payload = JSON.stringify(body);
  const events = ids.flatMap((id) =>
    [parties].flat().map((recipient) => ({ id, type: "paid", recipient, payload })),
  );
  await publish(app.db, product, events, app.clock());
  return ids;
}

async function expectIds(client, ids) {
  await client.events(ids.length);
  expect(client.ids()).toEqual(ids);
}

describe("following", () => {
  it("covers every product, and sends an event once to a follower of several parties", async () => {
    const node = await startProcess();
    const [a, b, c] = [someWallet(), someWallet(), someWallet()];
    const all = await node.following({ address: [a, b, c] });
    const one = await node.following({ address: b });
    const shared = await announce([a, b, c], 700);
    const order = await announce(a, 1, { product: "orders" });
    await announce(a, 1, { product: "switched-off" });
    await node.runFeed();

    await expectIds(all, [...shared, ...order]);
    await expectIds(one, shared);
  });

  it("loses nothing of a burst that takes several runs to send", async () => {
    const node = await startProcess();
    const address = someWallet();
    const clients = await Promise.all(
      Array.from({ length: 30 }, () => node.following({ address })),
    );
    const ids = await announce(address, 700);
    await node.runFeed();
    for (const client of clients) await expectIds(client, ids);
  });

  it("queries nothing while nobody listens, and skips what happened meanwhile", async () => {
    const node = await startProcess();
    const address = someWallet();
    (await node.following({ address })).socket.close();
    await expect.poll(node.connections).toBe(0);
    await announce(address);
    node.queries = 0;
    await node.runFeed();
    expect(node.queries).toBe(0);

    const client = await node.following({ address });
    const ids = await announce(address);
    await node.runFeed();
    await expectIds(client, ids);
  });

  it("answers a bad frame with an error, ignores an empty one, and stays open", async () => {
    const client = await (await startProcess()).open();
    const cases = [
      ["{", /JSON/],
      ["null", /^type: /],
      [{ type: "dance" }, /^type: must be subscribe/],
      [{ type: "subscribe", address: "GABC" }, /^address: must be a Stellar address/],
      [{ type: "subscribe", address: someWallet(), after: "a\0" }, /^after: .*null character/],
    ];
    for (const [frame, message] of cases) {
      expect(await client.ask(frame)).toEqual({
        code: "BAD_FRAME",
        message: expect.stringMatching(message),
      });
    }
    for (const type of ["subscribe", "unsubscribe", "heartbeat"]) {
      expect(await client.ask({ type })).toBeUndefined();
    }
  });
});

describe("resuming", () => {
  it("misses nothing when events commit, and the feed moves, during the replay", async () => {
    const node = await startProcess();
    const [a, b] = [someWallet(), someWallet()];
    const bystander = await node.following({ address: a });
    const [after, ...ids] = await announce([a, b], 450);
    let interruptions = 0;
    let interrupting = false;
    node.beforeShow = async () => {
      if (interrupting || ++interruptions > 8) return;
      interrupting = true;
      ids.push(...(await announce([b, a], 3)));
      if (interruptions % 3 > 0) await node.runFeed();
      interrupting = false;
    };

    const client = await node.following({ address: [a, b], after });
    expect(ids.length).toBeGreaterThan(460);
    interruptions = Infinity;
    expect(client.payloads("replay_complete")).toEqual([{ replayedCount: client.ids().length }]);
    ids.push(...(await announce(a)));
    await node.runFeed();

    await expectIds(client, ids);
    await expectIds(bystander, [after, ...ids]);
  });

  it("repeats nothing on a process whose feed is behind the client", async () => {
    const [ahead, behind] = [await startProcess(), await startProcess()];
    const address = someWallet();
    await behind.following({ address });
    const before = await ahead.following({ address });
    await announce(address, 3);
    await ahead.runFeed();
    const after = (await before.events(3)).at(-1).eventId;

    const ids = await announce(address, 2);
    const client = await behind.following({ address, after });
    ids.push(...(await announce(address)));
    await behind.runFeed();
    await expectIds(client, ids);
  });

  it("includes a topic that gains its first follower while the feed reads", async () => {
    const node = await startProcess();
    const [a, b] = [someWallet(), someWallet()];
    await node.following({ address: a });
    const late = await node.open();
    const ids = await announce([a, b]);
    node.beforeShow = async () => {
      node.beforeShow = async () => undefined;
      await late.subscribe({ address: b, after: ids[0] });
    };
    const next = await announce(b);
    await node.runFeed();
    await expectIds(late, next);
  });

  it("does not repeat shared events when a second party is added later", async () => {
    const node = await startProcess();
    const [a, b] = [someWallet(), someWallet()];
    const [after] = await announce(a);
    const onlyB = await announce(b);
    const shared = await announce([b, a], 300);
    const client = await node.following({ address: a, after });
    await client.subscribe({ address: b, after });

    await expectIds(client, [...shared, ...onlyB]);
    const again = await client.ask({ type: "subscribe", address: a, after });
    expect(again.code).toBe("ALREADY_SUBSCRIBED");
  });

  it("refuses an id that is unknown, another's, too far back or past retention", async () => {
    const node = await startProcess({ WS_MAX_REPLAY_EVENTS: 3 });
    const address = someWallet();
    const [tooFar, , , newest] = await announce(address, 4);
    const [anothers] = await announce(someWallet());
    const client = await node.open();
    const resume = async (after) => (await client.ask({ type: "subscribe", address, after }))?.code;

    for (const after of ["nonsense", anothers, tooFar]) {
      expect(await resume(after)).toBe("UNKNOWN_EVENT");
    }
    app.clock.advance(91 * DAY);
    expect(await resume(newest)).toBe("UNKNOWN_EVENT");
    await announce(address);
    await node.runFeed();
    await expectIds(client, []);
  });

  it("drops a client that stops reading, and replays to it at its own pace", async () => {
    const node = await startProcess({ WS_MAX_BUFFERED_BYTES: 100_000 });
    const address = someWallet();
    const client = await node.following({ address });
    client.socket.pause();
    const ids = await announce(address, 300, { body: { filler: "x".repeat(50_000) } });
    await node.runFeed();
    await expect.poll(node.connections).toBe(0);
    client.socket.resume();
    await client.closed;
    expect(client.ids().length).toBeLessThan(ids.length);

    const resumed = await node.open();
    let pages = 0;
    node.beforeShow = async () => void pages++;
    resumed.socket.pause();
    resumed.send({ type: "subscribe", address, after: client.ids().at(-1) });
    await expect.poll(() => pages).toBe(1);
    resumed.socket.resume();
    await expectIds(resumed, ids.slice(client.ids().length));
  });

  it("closes with 1011 when a replay fails, and retries a live page that fails", async () => {
    const node = await startProcess();
    const address = someWallet();
    const live = await node.following({ address });
    const ids = await announce(address, 2);
    node.beforeShow = () => Promise.reject(new Error("The database is away."));
    const resuming = await node.open();
    resuming.send({ type: "subscribe", address, after: ids[0] });
    expect(await resuming.closed).toBe(1011);
    await expect(node.runFeed()).rejects.toThrow("away");

    // Nothing wakes this loop, as behind a pooler that swallows NOTIFY.
    node.beforeShow = async () => undefined;
    const loop = startLoop(node.feed, app.engine.log);
    await expectIds(live, ids);
    ids.push(...(await announce(address)));
    await expectIds(live, ids);
    await loop.stop();
  });
});

describe("limits", () => {
  const from = (ips: string, more = {}) => ({ headers: { "x-forwarded-for": ips }, ...more });
  const statusOf = (opening) =>
    opening.then(
      () => 101,
      ({ status }) => status,
    );

  it("refuses with 503, then 429, then 401, counting by the trusted address", async () => {
    const limits = { WS_MAX_CONNECTIONS: 3, WS_MAX_CONNECTIONS_PER_IP: 1, TRUST_PROXY: 1 };
    const { open, connections } = await startProcess(limits);
    const bad = { token: "wrong" };
    const first = await open(from("192.0.2.1"));
    await open(from("2001:db8::1"));
    expect(await statusOf(open(from("192.0.2.9, 192.0.2.1", bad)))).toBe(429);
    expect(await statusOf(open(from("2001:db8::2")))).toBe(429);
    expect(await statusOf(open(from("192.0.2.2", bad)))).toBe(401);
    await open(from("192.0.2.2"));
    expect(await statusOf(open(from("192.0.2.1", bad)))).toBe(503);

    first.socket.close();
    await expect.poll(connections).toBe(2);
    expect(await statusOf(open(from("192.0.2.1")))).toBe(101);
  });

  it("ignores X-Forwarded-For without a proxy, and counts handshakes that race", async () => {
    const { open } = await startProcess({ WS_MAX_CONNECTIONS_PER_IP: 2 });
    const session = { token: (await app.signIn()).token };
    const opening = [1, 2, 3, 4].map((n) => statusOf(open(from(`192.0.2.${n}`, session))));
    expect((await Promise.all(opening)).sort()).toEqual([101, 101, 429, 429]);
  });

  it("limits subscriptions, frame size and frame rate", async () => {
    const node = await startProcess({ WS_MAX_SUBSCRIPTIONS: 2, WS_MAX_FRAMES_PER_MINUTE: 10 });
    const [a, b, c] = [someWallet(), someWallet(), someWallet()];
    const client = await node.following({ address: [a, b] });
    const error = await client.ask({ type: "subscribe", address: c });
    expect(error.code).toBe("TOO_MANY_SUBSCRIPTIONS");
    await client.ask({ type: "unsubscribe", address: a });
    await client.subscribe({ address: c });

    app.clock.advance(MINUTE);
    for (let n = 0; n < 5; n++) await client.ask({ type: "heartbeat" });
    client.send({ type: "heartbeat" });
    expect(await client.closed).toBe(1008);

    const wordy = await node.open();
    wordy.send("x".repeat(9000));
    expect(await wordy.closed).toBe(1009);
  });

  it("pings every 30 seconds, and drops a client that is silent for 60", async () => {
    const node = await startProcess();
    const silent = await node.open({ autoPong: false });
    const beating = await node.open({ autoPong: false });
    const ponging = await node.open();
    async function after30Seconds(pinged) {
      app.clock.advance(30 * SECOND);
      const pings = pinged.map(({ socket }) => once(socket, "ping"));
      await node.heartbeat.runOnce();
      await Promise.all(pings);
      await beating.ask({ type: "heartbeat" });
    }

    await after30Seconds([silent, beating, ponging]);
    await after30Seconds([beating, ponging]);
    expect(await silent.closed).toBe(1006);
    await after30Seconds([beating, ponging]);
    await expect.poll(node.connections).toBe(2);
  });
});

describe("the server", () => {
  it("serves a second port too, and closes every socket with 1000", async () => {
    const node = await startProcess();
    const second = createHttpServer();
    routeUpgrades(second, node.server);
    await once(second.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void second.close());
    const clients = [
      await node.open(),
      await openSocket(`http://127.0.0.1:${second.address().port}`),
    ];

    await node.server.close();
    expect(await Promise.all(clients.map(({ closed }) => closed))).toEqual([1000, 1000]);
  });

  it("answers a plain GET with 426, and a request that offers h2c as usual", async () => {
    const { url } = await startProcess();
    expect((await fetch(`${url}/ws`)).status).toBe(426);
    await expect(openSocket(`${url}/elsewhere`)).rejects.toMatchObject({ status: 404 });

    const headers = { connection: "Upgrade", upgrade: "h2c", "content-type": "application/json" };
    for (const body of ['{"small":1}', JSON.stringify({ large: "x".repeat(60_000) })]) {
      const call = request(`${url}/echo`, { method: "POST", headers }).end(body);
      const [answer] = await once(call, "response");
      expect(await text(answer)).toBe(body);
    }
  });
});
