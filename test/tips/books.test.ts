import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { claim, pagedIndexer, someToken, someWallet } from "./world.ts";

let app;
beforeAll(async () => void (app = await startApp({ JWT_EXPIRES_IN: "1y" }, { feeBps: 100 })));
afterAll(() => app.close());

const read = (path, session) => app.expectOk("GET", `/analytics/${path}`, session);
const tip = ({ jarId }, amount: bigint, more = {}) =>
  app.splitter.tip({ from: someWallet(), jarId, amount, ...more });
const earned = ({ collaborators }) =>
  collaborators.map((row) => [row.to, row.bps, row.totalEarnedRaw]);

test("a creator without tips has zeros, and all of nothing", async () => {
  const fresh = await app.signIn();
  const { address } = fresh.wallet;
  expect(await read("totals", fresh)).toEqual({
    ...{ totalTips: 0, totalAmountRaw: "0", uniqueSupporters: 0, otherTokens: [] },
  });
  expect((await read("timeseries", fresh)).series).toHaveLength(30);
  expect(await read("top-supporters", fresh)).toEqual({ supporters: [] });
  expect(await read("earnings", fresh)).toEqual({
    ...{ totalEarnedRaw: "0", heldRaw: "0", otherTokens: [], jars: [] },
  });
  expect(await read("collaborators", fresh)).toMatchObject({
    ...{ tipCount: 0, totalAmountRaw: "0", unallocatedRaw: "0" },
    collaborators: [{ to: address, bps: 10_000, sharePercent: "100.00", totalEarnedRaw: "0" }],
    basis: { impliedOwnerSplit: true },
  });
});

test("totals are exact past 2^64, and keep other tokens apart", async () => {
  const creator = await app.creator("whale");
  const token = someToken();
  tip(creator, 2n ** 110n);
  tip(creator, 10_001n);
  tip(creator, 700n, { token });
  await app.index();
  expect(await read("totals", creator)).toEqual({
    ...{ totalTips: 2, totalAmountRaw: String(2n ** 110n + 10_001n), uniqueSupporters: 2 },
    otherTokens: [{ token, tipCount: 1, totalAmountRaw: "700" }],
  });
});

test("the time series has each UTC day up to today, empty ones too", async () => {
  const creator = await app.creator("daily");
  app.clock.advance(DAY - (app.clock().getTime() % DAY) + DAY / 2);
  const dates = [];
  for (const amounts of [[500n], [100n, 200n], [], [400n]]) {
    app.clock.advance(DAY);
    dates.push(app.clock().toISOString().slice(0, 10));
    for (const amount of amounts) tip(creator, amount);
    await app.index();
  }
  expect((await read("timeseries?days=3", creator)).series).toEqual([
    { date: dates[1], tipCount: 2, amountRaw: "300" },
    { date: dates[2], tipCount: 0, amountRaw: "0" },
    { date: dates[3], tipCount: 1, amountRaw: "400" },
  ]);
});

test("supporters rank by amount, and by address when they tie", async () => {
  const creator = await app.creator("ranked");
  const [first, second, third] = [someWallet(), someWallet(), someWallet()].sort();
  tip(creator, 900n, { from: second });
  tip(creator, 900n, { from: first });
  tip(creator, 500n, { from: third });
  tip(creator, 500n, { from: third });
  await app.index();
  expect((await read("top-supporters?limit=2", creator)).supporters).toEqual([
    { fromAddress: third, tipCount: 2, totalAmountRaw: "1000" },
    { fromAddress: first, tipCount: 1, totalAmountRaw: "900" },
  ]);
});

test("a collaborator sees their earnings in every jar, claimed or not", async () => {
  const editor = await app.signIn();
  const to = editor.wallet.address;
  const token = someToken();
  for (const jarId of ["@show-a", "@show-b"]) {
    app.splitter.createJar({ jarId, owner: someWallet(), splits: [{ to, bps: 10_000 }] });
  }
  tip({ jarId: "@show-a" }, 1000n);
  tip({ jarId: "@show-b" }, 2000n);
  tip({ jarId: "@show-b" }, 100n, { held: [to] });
  tip({ jarId: "@show-a" }, 9000n, { token });
  await app.index();

  const usdc = app.splitter.token;
  const jars = [
    { jarId: "@show-b", token: usdc, totalEarnedRaw: "1980", heldRaw: "99" },
    { jarId: "@show-a", token: usdc, totalEarnedRaw: "990", heldRaw: "0" },
    { jarId: "@show-a", token, totalEarnedRaw: "8910", heldRaw: "0" },
  ];
  const otherTokens = [{ token, totalEarnedRaw: "8910", heldRaw: "0" }];
  const sums = { totalEarnedRaw: "2970", heldRaw: "99", otherTokens };
  expect(await read("earnings", editor)).toEqual({ ...sums, jars });
  expect(await read("earnings?limit=1&offset=1", editor)).toEqual({ ...sums, jars: [jars[1]] });
});

test("the public feed pages without a repeat, and shows no hidden message", async () => {
  const creator = await app.creator("feed");
  const from = someWallet();
  const [txHash] = ["first", "rude", "third"].map((message) =>
    tip(creator, 100n, { from, message }),
  );
  await app.index();
  const { id } = (await read("recent", creator)).tips[1];
  await app.expectOk("PATCH", `/creators/tips/${id}/message`, {
    ...creator,
    body: { hidden: true },
  });

  const { body, headers } = await app.request("GET", "/public/@Feed/recent?limit=2");
  expect(headers["cache-control"]).toBe("public, max-age=15");
  expect(body.tips.map(({ message }) => message)).toEqual(["third", ""]);
  tip(creator, 100n);
  await app.index();
  expect(await app.expectOk("GET", `/public/feed/recent?cursor=${body.nextCursor}`)).toEqual({
    tips: [
      {
        id: expect.any(String),
        txHash,
        fromAddress: from,
        amount: "100",
        message: "first",
        ledgerAt: expect.any(String),
      },
    ],
    nextCursor: null,
  });
  expect((await read("recent", creator)).tips[2]).toMatchObject({ id, message: "rude" });
  expect((await app.request("GET", "/public/nobody/recent")).status).toBe(404);
});

test.each([
  ["/analytics/timeseries?days=366", /days.*365/],
  ["/analytics/top-supporters?limit=0", /limit.*1/],
  ["/analytics/earnings?offset=-1", /offset/],
  ["/public/feed/recent?limit=51", /limit.*50/],
  ["/public/feed/recent?cursor=", /cursor/],
  ["/public/feed/recent?cursor=%00", /cursor/],
  ["/public/a%00b/recent", /slug/],
])("refuses %s, naming the field", async (path, message) => {
  const { status, body } = await app.request("GET", path, await app.signIn());
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(message)]);
});

describe("collaborators", () => {
  const [a, b] = [someWallet(), someWallet()];
  const shares = (bps: number) => [
    { to: a, bps },
    { to: b, bps: 10_000 - bps },
  ];

  test("have what the chain paid, with fees and held shares apart", async () => {
    const creator = await app.creator("band");
    app.splitter.updateSplits("@band", shares(7000));
    tip(creator, 10_099n);
    tip(creator, 1000n, { held: [b] });
    await app.index();

    const row = (to, bps, sharePercent, paid, heldRaw) => ({
      ...{ to, address: to, bps, sharePercent },
      ...{ totalEarnedRaw: paid, totalAmountRaw: paid, heldRaw },
    });
    expect(await read("collaborators", creator)).toEqual({
      ...{ tipCount: 2, totalAmountRaw: "11099" },
      ...{ unallocatedRaw: "407", feesRaw: "110", heldRaw: "297" },
      collaborators: [row(a, 7000, "70.00", "7692", "0"), row(b, 3000, "30.00", "3000", "297")],
      basis: {
        ...{ mode: "as-paid", impliedOwnerSplit: false },
        sources: { breakdown: 2, splits: 0, transfers: 0, estimate: 0, unknown: 0 },
        ...{ splitsUpdatedAt: expect.any(String), note: expect.any(String) },
      },
    });
  });

  test("keep 50 and 51 of 101 after the splits change", async () => {
    const { splitter, catchUp } = pagedIndexer(app, { generation: "B" });
    const creator = await app.signIn();
    splitter.createJar({ jarId: "@duo", owner: creator.wallet.address, splits: shares(5000) });
    await claim(app, creator, "duo");
    splitter.tip({ from: someWallet(), jarId: "@duo", amount: 101n });
    await catchUp();
    const c = someWallet();
    splitter.updateSplits("@duo", [{ to: c, bps: 10_000 }]);
    await catchUp();

    expect(earned(await read("collaborators", creator))).toEqual([
      [c, 10_000, "0"],
      [b, 0, "51"],
      [a, 0, "50"],
    ]);
  });

  test("are estimated from the profile when the chain no longer knows the jar", async () => {
    const { splitter, newEvents } = pagedIndexer(app, { generation: "B" });
    splitter.seedJar({ jarId: "@gone", owner: someWallet() });
    splitter.tip({ from: someWallet(), jarId: "@gone", amount: 101n });
    const events = await newEvents();
    await pagedIndexer(app, { generation: "B" }).index(events);
    const creator = await app.signIn();
    await claim(app, creator, "gone", { splits: shares(3333) });

    const report = await read("collaborators", creator);
    expect(earned(report)).toEqual([
      [a, 3333, "33"],
      [b, 6667, "67"],
    ]);
    expect(report).toMatchObject({ unallocatedRaw: "1", basis: { mode: "estimated" } });
  });
});
