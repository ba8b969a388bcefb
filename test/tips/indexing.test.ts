import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startApp } from "../support/app.ts";
import { claim, pagedIndexer, someToken, someWallet, totalOf } from "./world.ts";

let app;
beforeAll(async () => void (app = await startApp()));
afterAll(() => app.close());

let jarsMade = 0;
const [from, first, second] = [someWallet(), someWallet(), someWallet()];
const split = (bps: number) => [
  { to: first, bps },
  { to: second, bps: 10_000 - bps },
];

/** A fresh contract, a signed-in wallet, and a jar id that nobody has used. */
async function scene(options = {}) {
  const slug = `jar${++jarsMade}`;
  const jarId = `@${slug}`;
  const world = pagedIndexer(app, options);
  const me = await app.signIn();
  const tip = (amount: bigint, more = {}) => world.splitter.tip({ from, jarId, amount, ...more });
  const stored = () =>
    app.db.selectFrom("tips").selectAll().where("jarId", "=", jarId).orderBy("eventId").execute();
  const shares = async () => (await stored()).map(({ basis, paid }) => [basis, ...paid].join(" "));
  return { ...world, slug, jarId, me, owner: me.wallet.address, tip, stored, shares };
}

function announcedTo({ id }) {
  return app.db.selectFrom("events").select("id").where("recipient", "=", id).execute();
}

describe.each([1, 100])("in pages of %i", (pageSize) => {
  test("a claim adopts only what came while that wallet owned the jar", async () => {
    const { splitter, catchUp, slug, jarId, me, owner, tip } = await scene();
    splitter.createJar({ jarId, owner: someWallet() });
    tip(1n);
    splitter.transferJar(jarId, owner);
    tip(20n);
    await catchUp(pageSize);
    await claim(app, me, slug);
    expect(await totalOf(app, me)).toBe("20");

    splitter.transferJar(jarId, someWallet());
    tip(300n);
    await catchUp(pageSize);
    expect(await totalOf(app, me)).toBe("20");
    expect(await announcedTo(me)).toEqual([]);
  });

  test.each(["B", "latest"])("a transfer on %s corrects an assumed owner", async (generation) => {
    const { splitter, catchUp, slug, jarId, me, owner, tip } = await scene({ generation });
    splitter.seedJar({ jarId, owner: someWallet() });
    tip(1n);
    splitter.transferJar(jarId, owner);
    tip(20n);
    app.chain.closeLedger();
    await claim(app, me, slug);
    await catchUp(pageSize);
    expect(await totalOf(app, me)).toBe("20");
  });

  test("a rename takes the creator along, past one who claimed the new id", async () => {
    const { splitter, catchUp, slug, jarId, me, owner, tip } = await scene();
    const squatter = await app.signIn();
    splitter.createJar({ jarId, owner });
    await claim(app, me, slug);
    await claim(app, squatter, `${slug}-new`);
    tip(1n);
    splitter.renameJar(jarId, `${jarId}-between`);
    splitter.renameJar(`${jarId}-between`, `${jarId}-new`);
    tip(20n, { jarId: `${jarId}-new` });
    await catchUp(pageSize);
    expect([await totalOf(app, me), await totalOf(app, squatter)]).toEqual(["21", "0"]);
  });

  test("unclaimed tips follow a rename, not the id that it left", async () => {
    const { splitter, catchUp, slug, jarId, me, owner, tip } = await scene();
    const stranger = await app.signIn();
    splitter.seedJar({ jarId, owner });
    tip(1n);
    splitter.renameJar(jarId, `${jarId}-new`);
    await catchUp(pageSize);
    await claim(app, stranger, slug);
    await claim(app, me, `${slug}-new`);
    expect([await totalOf(app, me), await totalOf(app, stranger)]).toEqual(["1", "0"]);
  });

  test.each([1, 2])("a transfer corrects an owner assumed at %i renames", async (renames) => {
    const { splitter, catchUp, slug, jarId, me, owner, tip } = await scene();
    const buyer = await app.signIn();
    const idAfter = (count: number) => jarId + "x".repeat(count);
    await claim(app, me, slug);
    splitter.seedJar({ jarId, owner });
    for (let count = 0; count < renames; count++) {
      tip(1n, { jarId: idAfter(count) });
      splitter.renameJar(idAfter(count), idAfter(count + 1));
    }
    tip(20n, { jarId: idAfter(renames) });
    splitter.transferJar(idAfter(renames), buyer.wallet.address);
    tip(300n, { jarId: idAfter(renames) });
    app.chain.closeLedger();
    await claim(app, buyer, idAfter(renames).slice(1));
    await catchUp(pageSize);
    expect([await totalOf(app, me), await totalOf(app, buyer)]).toEqual([`2${renames}`, "300"]);
  });

  test.each(["at once", "later"])("a deleted jar made again %s has no old tip", async (when) => {
    const { splitter, catchUp, slug, jarId, me, owner, tip } = await scene();
    splitter.seedJar({ jarId, owner: someWallet() });
    tip(1n);
    splitter.deleteJar(jarId);
    if (when === "later") await catchUp(pageSize);
    splitter.createJar({ jarId, owner });
    tip(20n);
    await catchUp(pageSize);
    await claim(app, me, slug);
    expect(await totalOf(app, me)).toBe("20");
  });

  test("a tip before a change of splits is divided by its transfers", async () => {
    const { splitter, catchUp, jarId, owner, tip, shares } = await scene({ generation: "B" });
    splitter.createJar({ jarId, owner, splits: split(5000) });
    tip(101n);
    splitter.updateSplits(jarId, split(9000));
    tip(101n);
    await catchUp(pageSize);
    expect(await shares()).toEqual(["transfers 50 51", "splits 90 11"]);
  });
});

test("shares stay as they were paid, and a known jar costs no chain read", async () => {
  const { splitter, catchUp, jarId, owner, tip, shares } = await scene({ generation: "B" });
  splitter.createJar({ jarId, owner, splits: split(5000) });
  tip(101n);
  await catchUp();
  splitter.updateSplits(jarId, split(9000));
  await catchUp();
  const before = { ...app.rpc.calls, getEvents: expect.any(Number) };
  tip(101n);
  await catchUp();
  expect(await shares()).toEqual(["splits 50 51", "splits 90 11"]);
  expect(app.rpc.calls).toEqual(before);
});

test("a tip whose transaction the node has dropped is stored without shares", async () => {
  const { splitter, newEvents, index, jarId, owner, tip, shares } = await scene({
    generation: "B",
  });
  splitter.createJar({ jarId, owner, splits: split(5000) });
  tip(101n);
  splitter.updateSplits(jarId, split(9000));
  const events = await newEvents();
  app.chain.closeLedger();
  app.chain.forgetBefore(app.chain.latestLedger);
  await index(events);
  expect(await shares()).toEqual(["unknown"]);
});

test("another payment in a tip's transaction is no share of it", async () => {
  const { splitter, catchUp, jarId, owner, tip, shares } = await scene({ generation: "B" });
  splitter.createJar({ jarId, owner, splits: split(5000) });
  const submit = vi.spyOn(app.chain, "submit").mockReturnValue("");
  tip(7000n);
  tip(101n);
  const [[[otherPayment]], [tipped]] = submit.mock.calls;
  submit.mockRestore();
  app.chain.submit([otherPayment, ...tipped]);
  splitter.updateSplits(jarId, split(9000));
  await catchUp();
  expect(await shares()).toEqual(["transfers 50 51"]);
});

test("the fee and held shares are kept apart from what was paid", async () => {
  const { splitter, catchUp, jarId, owner, tip, stored } = await scene({ feeBps: 100 });
  splitter.createJar({ jarId, owner, splits: split(7000) });
  tip(10_099n, { held: [second] });
  await catchUp();
  expect(await stored()).toMatchObject([
    { basis: "breakdown", fee: 100n, paid: ["6999", "0"], held: ["0", "3000"] },
  ]);
});

test("a jar that the chain does not know goes to its claimant, by the profile's splits", async () => {
  const world = await scene({ generation: "B" });
  const { splitter, newEvents, index, catchUp, slug, jarId, me, owner, tip, shares } = world;
  splitter.seedJar({ jarId, owner });
  tip(101n);
  tip(201n);
  const [before, after] = await newEvents();
  const emptied = pagedIndexer(app, { generation: "B" });
  await index([before]);
  await claim(app, me, slug, { splits: split(5000) });
  await index([after]);
  expect(await shares()).toEqual(["estimate 50 50", "estimate 100 100"]);
  const [{ book }] = await world.stored();
  const paid = (table) => app.db.selectFrom(table).select("paid");
  const collaborators = await paid("bookCollaborators").where("book", "=", book).execute();
  expect(collaborators).toEqual([{ paid: 150n }, { paid: 150n }]);
  expect(await paid("earnings").where("jarId", "=", jarId).execute()).toEqual([]);

  emptied.splitter.createJar({ jarId, owner: someWallet() });
  emptied.splitter.tip({ from, jarId, amount: 4000n });
  await catchUp();
  expect(await totalOf(app, me)).toBe("302");
});

test("a deleted creator's tips are inherited by nobody", async () => {
  const { splitter, catchUp, slug, jarId, me, owner, tip, stored } = await scene();
  const heir = await app.signIn();
  splitter.createJar({ jarId, owner });
  await claim(app, me, slug);
  tip(1n);
  await catchUp();
  await app.db.deleteFrom("accounts").where("id", "=", me.id).execute();
  splitter.transferJar(jarId, heir.wallet.address);
  await catchUp();

  expect((await claim(app, heir, slug)).status).toBe(201);
  expect(await totalOf(app, heir)).toBe("0");
  expect(await stored()).toHaveLength(1);
});

test("a claim that races a page loses no tip", async () => {
  for (let round = 0; round < 5; round++) {
    const { splitter, newEvents, prepare, store, slug, jarId, me, owner, tip } = await scene();
    splitter.createJar({ jarId, owner });
    for (let count = 0; count < 200; count++) tip(1n);
    const page = await prepare(await newEvents());
    await Promise.all([claim(app, me, slug), store(page)]);
    expect(await totalOf(app, me)).toBe("200");
  }
});

test("a rescan changes nothing, and a late tip goes to the owner of its time", async () => {
  const { splitter, newEvents, index, metrics, slug, jarId, me, owner, tip } = await scene();
  splitter.createJar({ jarId, owner });
  await claim(app, me, slug);
  tip(1n);
  tip(20n);
  splitter.transferJar(jarId, someWallet());
  tip(300n);
  const events = await newEvents();
  await index(events.filter(({ amount }) => amount !== 20n));
  const jars = () => app.db.selectFrom("jars").selectAll().where("id", "=", jarId).execute();
  const mirrored = await jars();

  await index(events, 1);
  await index(events);
  expect(await jars()).toEqual(mirrored);
  expect(await totalOf(app, me)).toBe("21");
  expect(await announcedTo(me)).toHaveLength(2);
  expect(await metrics.metrics()).toContain("novatip_tips_indexed_total 3");
});

test("indexing waits while the contract's own token is not the one that totals count", async () => {
  const options = { generation: "B", token: someToken() };
  const { splitter, catchUp, jarId, owner, tip, stored } = await scene(options);
  splitter.createJar({ jarId, owner });
  tip(1n);
  await expect(catchUp()).rejects.toThrow("USDC_CONTRACT_ID");
  expect(await stored()).toEqual([]);
});
