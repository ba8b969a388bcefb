import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { claim, someToken, someWallet, totalOf } from "./world.ts";

let app;
beforeAll(async () => void (app = await startApp()));
afterAll(() => app.close());

const problem = ({ status, body }) => [status, body.error?.code];

describe("the books", () => {
  test("are exact for huge amounts, and count each supporter once", async () => {
    const bob = await app.creator("bob");
    expect(await totalOf(app, bob)).toBe("0");
    const [fan, amount] = [someWallet(), 2n ** 110n];
    app.splitter.tipMany(fan, Array(2).fill({ jarId: bob.jarId, amount }));
    await app.index();
    for (const from of [fan, someWallet()]) app.splitter.tip({ from, jarId: "@bob", amount: 1n });
    await app.index();

    expect(await app.expectOk("GET", "/analytics/totals", bob)).toMatchObject({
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
