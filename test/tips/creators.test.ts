import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { flawOf } from "../../src/tips/creators/slugs.ts";
import { startApp } from "../support/app.ts";
import { routeTable } from "../support/traffic.ts";
import { claim, someWallet } from "./world.ts";

let app;
beforeAll(async () => {
  app = await startApp({ JWT_EXPIRES_IN: "10y", CREATOR_SLUG_RENAME_COOLDOWN_DAYS: "7" });
});
afterAll(() => app.close());

const problem = ({ status, body }) => [status, body.error?.code];
const me = async (session) => (await app.expectOk("GET", "/creators/me", session)).creator;
const patch = ({ token }, path, body) => app.request("PATCH", `/creators${path}`, { token, body });
const rename = (session, slug) => patch(session, "/me/slug", { slug });

async function available(slug, session = {}) {
  return (await app.expectOk("GET", `/creators/check/${slug}`, session)).available;
}

/** A creator whose jar is not on chain. */
async function claimant(slug) {
  const session = await app.signIn();
  await app.expectOk("POST", "/creators/claim", { ...session, body: { slug } });
  return session;
}

/** To people, a slug is their name. */
const naming = (field: string) => expect.stringMatching(field === "slug" ? /slug|name/i : field);

describe("claiming", () => {
  test("moves a placeholder to its slug, as typed or clean, and only once", async () => {
    const alice = await app.signIn();
    const whoAmI = () => app.expectOk("GET", "/auth/me", alice);
    expect((await whoAmI()).user.slug).toMatch(/^user_[0-9a-f]{8}$/);

    const splits = [{ to: someWallet(), bps: 2500 }];
    const profile = { jarId: "Alice", displayName: " Alice ", bio: " ", splits };
    const { status, body } = await claim(app, alice, " @Alice ", profile);

    expect(status).toBe(201);
    expect(body.creator).toEqual({
      ...{ id: alice.id, slug: "alice", jarId: "@alice", walletAddress: alice.wallet.address },
      ...{ displayName: "Alice", bio: null, avatarUrl: null, splits },
      ...{ email: null, emailVerifiedAt: null, emailEnabled: true, webhookEnabled: true },
      ...{ phone: null, phoneVerifiedAt: null, smsEnabled: true },
      ...{ confirmedEmail: null, confirmedPhone: null },
      ...{ createdAt: expect.any(String), updatedAt: expect.any(String) },
      ...{ claimedAt: expect.any(String), jar: { status: "unregistered", splits: null } },
    });
    expect((await whoAmI()).user.slug).toBe("alice");
    expect(problem(await claim(app, alice, "alice2"))).toEqual([409, "ALREADY_CLAIMED"]);
  });

  test("refuses bad input, naming the field", async () => {
    const session = await app.signIn();
    const to = someWallet();
    const cases = [
      ...["ab", "a b c", "admin", "user_deadbeef", "a\0bc", 7].map((slug) => ({ slug })),
      { jarId: "@other" },
      { bio: "a\0" },
      { displayName: "x".repeat(81) },
      { splits: [to, to].map((each) => ({ to: each, bps: 1 })) },
      { splits: [to, someWallet()].map((each) => ({ to: each, bps: 5001 })) },
    ];
    for (const fields of cases) {
      const { status, body } = await claim(app, session, "fine", fields);
      expect([status, body.error.message]).toEqual([400, naming(Object.keys(fields)[0])]);
    }
    expect((await claim(app, session, "fine")).status).toBe(201);
  });

  test("lets one of several racing wallets have the slug", async () => {
    const rivals = [await app.signIn(), await app.signIn(), await app.signIn()];
    const answers = await Promise.all(rivals.map((rival) => claim(app, rival, "raced")));
    expect(answers.map(problem).sort()).toEqual([
      [201, undefined],
      [409, "SLUG_TAKEN"],
      [409, "SLUG_TAKEN"],
    ]);
  });

  test("refuses a jar that another wallet owns", async () => {
    app.splitter.createJar({ jarId: "@owned", owner: someWallet() });
    expect(problem(await claim(app, await app.signIn(), "owned"))).toEqual([409, "JARID_TAKEN"]);
  });

  test("lets one of a wallet's racing claims through", async () => {
    const session = await app.signIn();
    const answers = await Promise.all(["one", "two"].map((slug) => claim(app, session, slug)));
    expect(answers.map(problem).sort()).toEqual([
      [201, undefined],
      [409, "ALREADY_CLAIMED"],
    ]);
  });

  test("changes nothing while the chain cannot be read", async () => {
    const session = await app.signIn();
    app.rpc.faults.failNext({ httpStatus: 500 }, { times: Infinity });
    const refused = await claim(app, session, "patient");
    app.rpc.faults.clear();
    expect(problem(refused)).toEqual([503, "CHAIN_UNAVAILABLE"]);
    expect((await me(session)).claimedAt).toBeNull();
    expect((await claim(app, session, "patient")).status).toBe(201);
  });
});

describe("availability", () => {
  test("answers for the slug's clean form, and refuses no input", async () => {
    await claimant("in-use");
    const answer = await app.expectOk("GET", "/creators/check/@Free", { token: "nonsense" });
    expect(answer).toEqual({ slug: "free", available: true });
    for (const slug of [
      "In-Use",
      "ab",
      "a%20b",
      "a%00b",
      "x".repeat(33),
      "docs",
      "user_deadbeef",
    ]) {
      expect([slug, await available(slug)]).toEqual([slug, false]);
    }
  });

  test("of a registered jar's slug depends on who asks", async () => {
    const [owner, other] = [await app.signIn(), await app.signIn()];
    app.splitter.createJar({ jarId: "@early", owner: owner.wallet.address });
    await app.index();
    const answers = await Promise.all([owner, other, {}].map((who) => available("early", who)));
    expect(answers).toEqual([true, false, true]);
  });

  test("excludes every top-level path of the server", async () => {
    const routes = await routeTable(app.server);
    const paths = routes.flatMap(({ url }) => /^\/([\w.-]+)/.exec(url)?.[1] ?? []);
    expect(paths).toContain("api");
    expect(paths.filter((path) => flawOf(path) === undefined)).toEqual([]);
  });
});

describe("a profile", () => {
  test("is public without its private fields, under any spelling", async () => {
    const { id } = await claimant("check");
    expect((await app.expectOk("GET", "/creators/@Check")).creator).toEqual({
      ...{ id, slug: "check", displayName: null, bio: null, avatarUrl: null, splits: [] },
      ...{ jarId: "@check", jar: { status: "unregistered", splits: null } },
      createdAt: expect.any(String),
    });
    expect(problem(await app.request("GET", "/creators/nobody"))).toEqual([404, "NOT_FOUND"]);
    expect(problem(await app.request("GET", "/creators/a%00b"))).toEqual([400, "BAD_REQUEST"]);
    expect((await app.request("GET", "/creators/me")).status).toBe(401);
  });

  test("keeps what an edit leaves out, and clears what is null or blank", async () => {
    const session = await claimant("edited");
    const avatarUrl = "https://example.com/a%20b.png";
    const typed = { displayName: " Ed ", bio: "Hi", avatarUrl: " HTTPS://Example.com/a b.png " };
    await patch(session, "/me", typed);
    const { body } = await patch(session, "/me", { bio: null });
    expect(body.creator).toMatchObject({ displayName: "Ed", bio: null, avatarUrl, slug: "edited" });

    await patch(session, "/me", { avatarUrl: " " });
    expect(await me(session)).toMatchObject({ displayName: "Ed", avatarUrl: null });
  });

  test("takes new splits", async () => {
    const session = await claimant("shared");
    const to = someWallet();
    await patch(session, "/me/splits", { splits: [{ to: ` ${to} `, bps: 100 }] });
    const { creator } = await app.expectOk("GET", "/creators/shared");
    expect(creator.splits).toEqual([{ to, bps: 100 }]);
  });

  test("is left as it was by a bad edit", async () => {
    const session = await claimant("steady");
    const before = await me(session);
    const urls = ["http://example.com", "javascript:alert(1)", "a", "https://a.com/\0"];
    const edits = [
      ...urls.map((avatarUrl) => ["/me", { avatarUrl }]),
      ["/me", { avatarUrl: `https://example.com/${"é".repeat(2000)}` }],
      ["/me", { bio: "\ud800" }],
      ["/me", { displayName: "x".repeat(81) }],
      ["/me/splits", { splits: [] }],
      ["/me", { claimedAt: null }],
      ["/me/splits", { splits: [{ to: "G", bps: 1 }] }],
      ...["ab", "a b", "inbox", "user_deadbeef"].map((slug) => ["/me/slug", { slug }]),
    ];
    for (const [path, edit] of edits) {
      const { status, body } = await patch(session, path, edit);
      const field = Object.keys(edit)[0];
      expect([status, body.error?.message]).toEqual([400, naming(field)]);
    }
    expect(await me(session)).toEqual(before);
  });
});

describe("renaming", () => {
  test("moves the page and keeps the jar", async () => {
    const session = await app.creator("before");
    const { body } = await rename(session, "@After");
    expect(body.creator).toMatchObject({ slug: "after", jarId: "@before" });
    expect((await app.request("GET", "/creators/before")).status).toBe(404);
    expect((await app.expectOk("GET", "/creators/after")).creator.jar.status).toBe("verified");
  });

  test("waits out the cooldown, except to stay as it is", async () => {
    const session = await claimant("restless");
    await rename(session, "restless2");
    app.clock.advance(6 * DAY);
    expect(problem(await rename(session, "restless3"))).toEqual([429, "RENAME_COOLDOWN"]);
    expect((await rename(session, "restless2")).status).toBe(200);
    app.clock.advance(DAY);
    expect((await rename(session, "restless3")).status).toBe(200);
  });

  test("holds the old slug for its owner, from each release on", async () => {
    const [owner, rival] = [await claimant("first"), await app.signIn()];
    for (const slug of ["held", "away", "held", "away"]) {
      app.clock.advance(30 * DAY);
      expect((await rename(owner, slug)).status).toBe(200);
    }
    app.clock.advance(89 * DAY);
    expect([await available("held"), await available("held", owner)]).toEqual([false, true]);
    expect(problem(await claim(app, rival, "held"))).toEqual([409, "SLUG_TAKEN"]);
    app.clock.advance(DAY);
    expect((await claim(app, rival, "held")).status).toBe(201);
  });

  test("never frees the name of the creator's jar", async () => {
    const [owner, rival] = [await claimant("jar-name"), await claimant("rival")];
    await rename(owner, "page-name");
    app.clock.advance(91 * DAY);
    expect(await available("jar-name")).toBe(false);
    expect(problem(await rename(rival, "jar-name"))).toEqual([409, "SLUG_TAKEN"]);
    expect(problem(await claim(app, await app.signIn(), "jar-name"))).toEqual([409, "JARID_TAKEN"]);
    expect((await rename(owner, "jar-name")).status).toBe(200);
  });

  test("lets one of several racers have the slug", async () => {
    const [a, b, c] = [await claimant("racer-a"), await claimant("racer-b"), await app.signIn()];
    const race = [rename(a, "prize"), rename(b, "prize"), claim(app, c, "prize")];
    const refused = (await Promise.all(race)).filter(({ status }) => status >= 300);
    expect(refused.map(problem)).toEqual(Array(2).fill([409, "SLUG_TAKEN"]));
  });

  test("needs a claim first", async () => {
    expect(problem(await rename(await app.signIn(), "hasty"))).toEqual([409, "NOT_CLAIMED"]);
  });
});

describe("hiding a message", () => {
  const hide = (session, id, hidden = true) => patch(session, `/tips/${id}/message`, { hidden });
  const ownTip = async (session) =>
    (await app.expectOk("GET", "/analytics/recent", session)).tips[0];

  async function tipped(slug) {
    const creator = await app.creator(slug);
    app.splitter.tip({ from: someWallet(), jarId: creator.jarId, amount: 5n, message: "Rude" });
    await app.index();
    return { creator, id: (await ownTip(creator)).id };
  }

  test("blanks it for the public alone, until it is shown again", async () => {
    const { creator, id } = await tipped("shy");
    const shown = async () => (await app.expectOk("GET", "/resolve/shy")).recentTips[0].message;

    expect((await hide(creator, id)).body).toEqual({ tip: { id, messageHidden: true } });
    expect(await shown()).toBe("");
    expect(await ownTip(creator)).toMatchObject({ message: "Rude", messageHidden: true });
    await hide(creator, id, false);
    expect(await shown()).toBe("Rude");
  });

  test("finds only the caller's own tips, by the id that they are listed under", async () => {
    const { creator, id } = await tipped("imported");
    expect(problem(await hide(await app.signIn(), id))).toEqual([404, "TIP_NOT_FOUND"]);
    await app.db.updateTable("tips").set({ publicId: "c1" }).where("eventId", "=", id).execute();
    expect(problem(await hide(creator, id))).toEqual([404, "TIP_NOT_FOUND"]);
    expect((await hide(creator, "a%00")).status).toBe(400);
    expect((await ownTip(creator)).messageHidden).toBe(false);

    await hide(creator, "c1");
    expect(await ownTip(creator)).toMatchObject({ id: "c1", messageHidden: true });
  });
});
