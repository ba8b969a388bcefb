import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { publish } from "../../src/delivery/events.ts";
import { DAY } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { openSocket } from "../support/socket.ts";
import { someToken, someWallet } from "../tips/world.ts";

const OPERATOR = "operator-token-for-sockets";

let app, url;
beforeAll(async () => {
  app = await startApp({ NOTIFICATIONS_WS_AUTH_TOKEN: OPERATOR, WS_MAX_CONNECTIONS_PER_IP: "50" });
  url = await app.server.listen({ host: "127.0.0.1", port: 0 });
});
afterAll(() => app.close());

async function runFeed() {
  for (const feed of app.jobs("websocket feed")) await feed.runOnce();
}

async function tip({ jarId }, message: string, more = {}) {
  app.splitter.tip({ from: someWallet(), jarId, amount: 25_000_000n, message, ...more });
  await app.index();
  await runFeed();
}

async function following(fields, options = {}) {
  const client = await openSocket(url, options);
  await client.subscribe(fields);
  return client;
}

const messages = (events) => events.map(({ message }) => message);

describe("tips on /ws", () => {
  it("greets, then sends a creator's session each tip with its webhook body", async () => {
    const alice = await app.creator("alice");
    await tip(alice, "before");
    const client = await following({ address: alice.wallet.address }, { token: alice.token });
    await tip(alice, "Great stream!");
    await client.events(1);

    const stored = await app.db.selectFrom("events").selectAll().orderBy("seq", "desc").execute();
    const { id, payload, createdAt } = stored[0];
    expect(client.frames).toEqual([
      {
        type: "heartbeat",
        payload: { clientId: expect.any(String) },
        timestamp: expect.any(Number),
      },
      {
        type: "event",
        payload: { eventId: id, type: "tip.received", ...JSON.parse(payload) },
        timestamp: createdAt.getTime(),
      },
    ]);
  });

  it("takes a token from the query or either header, and an address as it is typed", async () => {
    const bea = await app.creator("bea");
    const address = ` ${bea.wallet.address.toLowerCase()} `;
    const clients = [
      await following({ address }, { token: bea.token }),
      await following({ address }, { headers: { "x-auth-token": bea.token } }),
      await following({ address }, { headers: { authorization: `Bearer ${bea.token}` } }),
      await following({ address }, { token: OPERATOR }),
    ];
    await tip(bea, "hello");
    for (const client of clients) expect(messages(await client.events(1))).toEqual(["hello"]);
  });

  it("refuses a bad token, and an address that is not the client's, and logs no token", async () => {
    const [cal, dee] = [await app.creator("cal"), await app.creator("dee")];
    await expect(openSocket(url, { token: `${cal.token}x` })).rejects.toMatchObject({
      status: 401,
    });
    const clients = [await openSocket(url), await openSocket(url, { token: dee.token })];
    for (const client of clients) {
      const error = await client.ask({ type: "subscribe", address: cal.wallet.address });
      expect(error.code).toBe("FORBIDDEN");
    }
    await tip(cal, "private");
    for (const client of clients) expect(await client.events(0)).toEqual([]);
    for (const token of [cal.token, dee.token, OPERATOR]) {
      expect(app.logLines.join()).not.toContain(token);
    }
  });

  it("follows and leaves a public feed by its slug, however it is typed", async () => {
    const [eve, fay] = [await app.creator("eve"), await app.creator("fay")];
    const client = await following({ slug: " @Eve " });
    await client.subscribe({ slug: "eve" });
    await tip(eve, "one");
    await tip(fay, "not hers");
    await client.ask({ type: "unsubscribe", slug: "EVE" });
    await tip(eve, "two");

    expect(messages(await client.events(1))).toEqual(["one"]);
    expect((await client.ask({ type: "subscribe", slug: "nobody" })).code).toBe("NOT_FOUND");
  });

  it("keeps notices and other tokens off the public feed, and unlisted types off both", async () => {
    const gus = await app.creator("gus");
    const stranger = await following({ slug: "gus" });
    const owner = await following({ address: gus.wallet.address }, { token: gus.token });
    const events = ["endpoint.failed", "for.an.inbox"].map((type) => {
      return { id: type, type, recipient: gus.id, payload: "{}" };
    });
    await publish(app.db, "tips", events, app.clock());
    await tip(gus, "other", { token: someToken() });
    await tip(gus, "usual");

    expect(messages(await stranger.events(1))).toEqual(["usual"]);
    expect((await owner.events(3)).map(({ type }) => type)).toEqual([
      "endpoint.failed",
      "tip.received_other_token",
      "tip.received",
    ]);
  });

  it("replays a hidden message blank to the public and whole to its creator", async () => {
    const hal = await app.creator("hal");
    const witness = await following({ slug: "hal" });
    for (const message of ["first", "rude", "disowned", "kind"]) await tip(hal, message);
    const [{ eventId: after }] = await witness.events(4);
    const tips = app.db.updateTable("tips");
    await tips.set({ messageHidden: true }).where("message", "=", "rude").execute();
    await tips.set({ book: null }).where("message", "=", "disowned").execute();

    const stranger = await following({ slug: "hal", after });
    const both = { slug: "hal", address: hal.wallet.address, after };
    const owner = await following(both, { token: hal.token });
    await tip(hal, "live");

    expect(messages(await stranger.events(3))).toEqual(["", "kind", "live"]);
    expect(messages(await owner.events(4))).toEqual(["rude", "disowned", "kind", "live"]);
  });

  it("ends a socket when its session expires, and sends it nothing more", async () => {
    const [ivy, jon] = [await app.creator("ivy"), await app.creator("jon")];
    const tipped = await following({ address: ivy.wallet.address }, { token: ivy.token });
    const idle = await openSocket(url, { token: jon.token });
    app.clock.advance(app.engine.settings.JWT_EXPIRES_IN + DAY);

    await tip(ivy, "too late");
    expect(await tipped.closed).toBe(4401);
    expect(tipped.ids()).toEqual([]);
    await app.jobs("websocket heartbeat")[0].runOnce();
    expect(await idle.closed).toBe(4401);
    await expect(openSocket(url, { token: ivy.token })).rejects.toMatchObject({ status: 401 });
  });
});
