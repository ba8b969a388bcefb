import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { publish } from "../../src/delivery/events.ts";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { PlaceholderPruner } from "../../src/tips/creators/placeholder-pruner.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";
import { claim, someWallet, totalOf } from "./world.ts";

let app;
beforeAll(async () => {
  app = await startApp({ JWT_EXPIRES_IN: "10y", PLACEHOLDER_CREATOR_PRUNE_BATCH_SIZE: "3" });
});
afterAll(() => app.close());

const leave = (session) => app.request("DELETE", "/creators/me", session);
const exists = async (session) => (await app.request("GET", "/auth/me", session)).status === 200;

async function tip(jarId, amount) {
  app.splitter.tip({ from: someWallet(), jarId, amount });
  await app.index();
}

describe("deleting an account", () => {
  test("removes what is the creator's alone, and keeps the tips", async () => {
    const receiver = await startReceiver();
    const [leaver, stayer] = [await app.creator("leaver"), await app.creator("stayer")];
    for (const creator of [leaver, stayer]) {
      await app.addWebhook(creator, receiver.url);
      await tip(creator.jarId, 5n);
    }
    await app.deliver();
    await tip(leaver.jarId, 5n);

    expect((await leave(leaver)).status).toBe(204);

    const count = async (table) => (await app.db.selectFrom(table).selectAll().execute()).length;
    for (const table of ["accounts", "creators", "endpoints", "events", "deliveries", "attempts"]) {
      expect([table, await count(table)]).toEqual([table, 1]);
    }
    expect(await count("tips")).toBe(3);
    expect(await totalOf(app, stayer)).toBe("5");
    expect((await app.request("GET", "/creators/leaver")).status).toBe(404);
  });

  test("ends its sessions, even once the wallet has signed in again", async () => {
    const old = await app.creator("returning");
    await leave(old);
    const fresh = await app.signIn(old.wallet);
    expect([await exists(old), await exists(fresh)]).toEqual([false, true]);
    expect((await leave(old)).status).toBe(401);
  });

  test("holds its slugs against everyone, and leaves no tip to inherit", async () => {
    const old = await app.creator("estate");
    await tip("@estate", 1n);
    await app.expectOk("PATCH", "/creators/me/slug", { ...old, body: { slug: "manor" } });
    await leave(old);
    await tip("@estate", 20n);

    const again = await app.signIn(old.wallet);
    for (const slug of ["estate", "manor"]) {
      expect((await claim(app, again, slug)).body.error.code).toBe("SLUG_TAKEN");
    }
    app.clock.advance(90 * DAY);
    const stranger = await app.signIn();
    expect((await claim(app, stranger, "manor")).status).toBe(201);
    expect((await claim(app, again, "estate")).status).toBe(201);
    expect([await totalOf(app, stranger), await totalOf(app, again)]).toEqual(["0", "20"]);
  });

  test("while its tips are being indexed leaves no event behind", async () => {
    const creator = await app.creator("busy");
    const [answer] = await Promise.all([leave(creator), tip("@busy", 1n)]);
    const events = app.db.selectFrom("events").selectAll().where("recipient", "=", creator.id);
    expect([answer.status, await events.execute()]).toEqual([204, []]);
  });
});

describe("the placeholder pruner", () => {
  const runOnce = () => app.jobs("placeholder pruner")[0].runOnce();
  const survivors = (sessions) => Promise.all(sessions.map(exists));

  async function prune() {
    for (let runs = 0; (await runOnce()) < HOUR; runs++) expect(runs).toBeLessThan(20);
  }

  test("deletes placeholders a batch at a time, 30 days after their last use", async () => {
    const idle = await Promise.all(Array.from({ length: 7 }, () => app.signIn()));
    const [returning, editing] = [await app.signIn(), await app.signIn()];
    app.clock.advance(29 * DAY);
    await prune();
    expect(await survivors(idle)).not.toContain(false);

    await app.signIn(returning.wallet);
    await app.expectOk("PATCH", "/creators/me", { ...editing, body: { bio: "Soon" } });
    app.clock.advance(2 * DAY);
    await runOnce();
    expect((await survivors(idle)).filter(Boolean).length).toBeGreaterThanOrEqual(4);
    await prune();
    expect(await survivors(idle)).not.toContain(true);
    expect(await survivors([returning, editing])).toEqual([true, true]);
  });

  test("keeps whoever has anything, and walks on past them", async () => {
    const { db, clock } = app;
    const receiver = await startReceiver();
    const choices = { channels: "{}", overrides: "{}", channelsByType: "{}", frequency: "daily" };
    const ways = {
      slug: (session) => claim(app, session, "kept"),
      webhook: (session) => app.addWebhook(session, receiver.url),
      async "endpoint in another product"(session) {
        await app.addWebhook(session, receiver.url);
        const moved = { product: "invoices", recipient: session.wallet.address };
        await db.updateTable("endpoints").set(moved).where("recipient", "=", session.id).execute();
      },
      event: ({ id: recipient }) =>
        publish(db, "tips", [{ id: "e", type: "t", recipient, payload: "{}" }], clock()),
      preference: ({ id: recipient }) =>
        db
          .insertInto("preferences")
          .values({ product: "tips", recipient, ...choices, updatedAt: clock() })
          .execute(),
      async "share of a tip"({ wallet }) {
        const splits = [{ to: wallet.address, bps: 10_000 }];
        app.splitter.createJar({ jarId: "@band", owner: someWallet(), splits });
        await tip("@band", 5n);
      },
      async "imported tips"(session) {
        const splits = [{ to: someWallet(), bps: 10_000 }];
        app.splitter.createJar({ jarId: "@old", owner: session.wallet.address, splits });
        await tip("@old", 5n);
        await claim(app, session, "old");
        const own = db.updateTable("creators").where("id", "=", session.id);
        await own.set({ claimedAt: null }).execute();
      },
      "released slug": ({ id }) =>
        db
          .insertInto("slugHolds")
          .values({ slug: "once", previousOwner: id, releasedAt: clock() })
          .execute(),
      nothing() {},
    };
    const sessions = new Map();
    for (const [name, give] of Object.entries(ways)) {
      sessions.set(name, await app.signIn());
      await give(sessions.get(name));
    }
    clock.advance(31 * DAY);
    await prune();

    for (const [name, session] of sessions) {
      expect([name, await exists(session)]).toEqual([name, name !== "nothing"]);
    }
  });

  test("keeps everyone with a retention of 0", async () => {
    const session = await app.signIn();
    app.clock.advance(365 * DAY);
    const settings = { ...app.engine.settings, PLACEHOLDER_CREATOR_RETENTION_DAYS: 0 };
    expect(await new PlaceholderPruner({ ...app.engine, settings }).runOnce()).toBe(HOUR);
    expect(await exists(session)).toBe(true);
  });
});
