import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { claim, someToken, someWallet, totalOf } from "./world.ts";

let app;
beforeAll(async () => void (app = await startApp()));
afterAll(() => app.close());

const problem = ({ status, body }) => [status, body.error?.code];

describe("claiming", () => {
  test("moves a placeholder to its slug, as typed or clean, and only once", async () => {
    const alice = await app.signIn();
    const me = () => app.expectOk("GET", "/auth/me", alice);
    expect((await me()).user.slug).toMatch(/^user_[0-9a-f]{8}$/);

    const splits = [{ to: someWallet(), bps: 2500 }];
    const profile = { jarId: "Alice", displayName: " Alice ", bio: " ", splits };
    const { status, body } = await claim(app, alice, " @Alice ", profile);

    expect(status).toBe(201);
    expect(body.creator).toEqual({
      ...{ id: alice.id, slug: "alice", jarId: "@alice", walletAddress: alice.wallet.address },
      ...{ displayName: "Alice", bio: null, avatarUrl: null, splits },
      ...{ email: null, emailVerifiedAt: null, emailEnabled: true, webhookEnabled: true },
      ...{ createdAt: expect.any(String), updatedAt: expect.any(String) },
    });
    expect((await me()).user.slug).toBe("alice");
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
      expect([status, body.error.message]).toEqual([
        400,
        expect.stringContaining(Object.keys(fields)[0]),
      ]);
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

  test("keeps a released slug from others until its hold ends", async () => {
    const session = await app.signIn();
    const ago = (days) => new Date(app.clock().getTime() - days * DAY);
    const holds = [
      { slug: "held", releasedAt: ago(89) },
      { slug: "freed", releasedAt: ago(91) },
    ];
    await app.db.insertInto("slugHolds").values(holds).execute();
    expect(problem(await claim(app, session, "held"))).toEqual([409, "SLUG_TAKEN"]);
    expect((await claim(app, session, "freed")).status).toBe(201);
  });
});

describe("the books", () => {
  test("are exact for huge amounts, and count each supporter once", async () => {
    const bob = await app.creator("bob");
    expect(await totalOf(app, bob)).toBe("0");
    const [fan, amount] = [someWallet(), 2n ** 110n];
    app.splitter.tipMany(fan, Array(2).fill({ jarId: bob.jarId, amount }));
    await app.index();
    for (const from of [fan, someWallet()]) app.splitter.tip({ from, jarId: "@bob", amount: 1n });
    await app.index();

    expect(await app.expectOk("GET", "/analytics/totals", bob)).toEqual({
      totalTips: 4,
      totalAmountRaw: String(2n * amount + 2n),
      uniqueSupporters: 2,
    });
  });

  test("page by cursor with no repeat as tips arrive, and by offset", async () => {
    const carol = await app.creator("carol");
    const tip = (amount) => ({ jarId: carol.jarId, amount });
    app.splitter.tipMany(someWallet(), [1n, 2n, 3n, 4n].map(tip));
    await app.index();
    const recent = (query) => app.expectOk("GET", `/analytics/recent?${query}`, carol);
    const amounts = ({ tips }) => tips.map(({ amount }) => amount);

    const first = await recent("limit=2");
    app.splitter.tipMany(someWallet(), [tip(5n)]);
    await app.index();
    const second = await recent(`limit=2&cursor=${first.nextCursor}`);

    expect([amounts(first), amounts(second), second.nextCursor]).toEqual([
      ["4", "3"],
      ["2", "1"],
      null,
    ]);
    expect(amounts(await recent("limit=2&offset=1"))).toEqual(["4", "3"]);
    const badCursor = await app.request("GET", "/analytics/recent?cursor=AAAA", carol);
    expect(problem(badCursor)).toEqual([400, "INVALID_CURSOR"]);
  });

  test("announce every tip, but count only the main token", async () => {
    const dave = await app.creator("dave");
    const [from, token] = [someWallet(), someToken()];
    const txHash = app.splitter.tip({ from, jarId: "@dave", amount: 25_000_000n, message: 'a"\\' });
    app.splitter.tip({ from, jarId: "@dave", amount: 7n, token });
    await app.index();

    const { tips } = await app.expectOk("GET", "/analytics/recent", dave);
    const [main, other] = await app.db
      .selectFrom("events")
      .selectAll()
      .where("recipient", "=", dave.id)
      .orderBy("seq")
      .execute();
    expect(tips).toHaveLength(1);
    expect(await totalOf(app, dave)).toBe("25000000");
    expect(main.payload).toBe(
      JSON.stringify({
        ...{ event: "tip.received", jarId: "@dave", from, amount: "2.50", amountRaw: "25000000" },
        ...{ message: 'a"\\', ledger: app.chain.latestLedger, timestamp: tips[0].ledgerAt },
        ...{ txHash, id: tips[0].id },
      }),
    );
    expect(other.type).toBe("tip.received_other_token");
    expect(JSON.parse(other.payload)).toMatchObject({ event: other.type, token, amountRaw: "7" });
  });

  test("need a session", async () => {
    for (const path of ["/analytics/totals", "/analytics/recent"]) {
      expect((await app.request("GET", path)).status).toBe(401);
    }
    expect((await claim(app, {}, "nobody")).status).toBe(401);
  });
});
