import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { noteReading } from "../../src/payments/jars/mirror.ts";
import { startApp } from "../support/app.ts";
import { claim, pagedIndexer, someWallet, totalOf } from "./world.ts";

let app;
beforeAll(async () => void (app = await startApp()));
afterAll(() => app.close());

let jarsMade = 0;
const [first, second] = [someWallet(), someWallet()];
const split = (bps: number) => [
  { to: first, bps },
  { to: second, bps: 10_000 - bps },
];
const unregistered = { status: "unregistered", splits: null };
const verified = (bps: number) => ({ status: "verified", splits: split(bps) });
const anothers = (bps: number) => ({ status: "owned_by_another", splits: split(bps) });

/** The jar as all three views of a profile show it. */
async function jarOf(session) {
  const { jarId, jar, slug } = (await app.expectOk("GET", "/creators/me", session)).creator;
  for (const path of [`/creators/${slug}`, `/resolve/${slug}?anyJar=true`]) {
    expect((await app.expectOk("GET", path)).creator).toMatchObject({ jarId, jar });
  }
  return jar;
}

async function scene(generation = "latest") {
  const slug = `jar${++jarsMade}`;
  const me = await app.signIn();
  const jar = { jarId: `@${slug}`, owner: me.wallet.address, splits: split(5000) };
  return { ...pagedIndexer(app, { generation }), slug, me, jar, jarId: jar.jarId };
}

describe.each(["B", "latest"])("on contract generation %s, a profile", (generation) => {
  test("follows its jar's registration, splits and owner", async () => {
    const { splitter, catchUp, slug, me, jar, jarId } = await scene(generation);
    await claim(app, me, slug);
    expect(await jarOf(me)).toEqual(unregistered);

    const steps = [
      [() => splitter.createJar(jar), verified(5000)],
      [() => splitter.updateSplits(jarId, split(9000)), verified(9000)],
      [() => splitter.transferJar(jarId, someWallet()), anothers(9000)],
      [() => splitter.transferJar(jarId, jar.owner), verified(9000)],
    ];
    for (const [step, shown] of steps) {
      step();
      await catchUp();
      expect(await jarOf(me)).toEqual(shown);
    }
  });

  test("is verified at its claim by a jar from before the first ledger", async () => {
    const { splitter, slug, me, jar } = await scene(generation);
    splitter.seedJar(jar);
    expect((await claim(app, me, slug)).body.creator.jar).toEqual(verified(5000));
    expect(await jarOf(me)).toEqual(verified(5000));
  });

  test("shows that another wallet registered the jar first", async () => {
    const { splitter, catchUp, slug, me, jar } = await scene(generation);
    await claim(app, me, slug);
    splitter.createJar({ ...jar, owner: someWallet() });
    await catchUp();
    expect(await jarOf(me)).toEqual(anothers(5000));

    const { status, headers, body } = await app.request("GET", `/resolve/${slug}`);
    expect([status, body.error?.code]).toEqual([409, "JAR_OWNED_BY_ANOTHER"]);
    expect(headers["cache-control"] ?? "").not.toContain("public");
  });
});

describe.each([
  ["createJar", 1],
  ["createJar", 100],
  ["seedJar", 1],
])("after %s, in pages of %i", (register, pageSize) => {
  test("a renamed jar takes its owner along, and displaces a claimant", async () => {
    const { splitter, catchUp, slug, me, jar, jarId } = await scene();
    const squatter = await app.signIn();
    splitter[register](jar);
    await claim(app, me, slug);
    await claim(app, squatter, `${slug}-new`);
    splitter.renameJar(jarId, `${jarId}-between`);
    splitter.renameJar(`${jarId}-between`, `${jarId}-new`);
    splitter.createJar({ jarId, owner: someWallet() });
    await catchUp(pageSize);

    const { creator } = await app.expectOk("GET", `/creators/${slug}`);
    expect(creator.jarId).toBe(`${jarId}-new`);
    expect([await jarOf(me), await jarOf(squatter)]).toEqual([verified(5000), anothers(5000)]);
  });

  test("a deleted jar is unregistered until it is made again", async () => {
    const { splitter, catchUp, slug, me, jar, jarId } = await scene();
    splitter[register](jar);
    await claim(app, me, slug);
    splitter.deleteJar(jarId);
    await catchUp(pageSize);
    expect(await jarOf(me)).toEqual(unregistered);

    splitter.createJar({ ...jar, splits: split(100) });
    await catchUp(pageSize);
    expect(await jarOf(me)).toEqual(verified(100));
  });
});

test("a reading from before a jar's deletion does not bring it back", async () => {
  const { splitter, catchUp, slug, me, jar, jarId } = await scene();
  splitter.seedJar(jar);
  await claim(app, me, slug);
  const reading = { ...jar, ledger: app.chain.latestLedger };
  splitter.deleteJar(jarId);
  await catchUp();
  await noteReading(app.db, jarId, reading);
  expect(await jarOf(me)).toEqual(unregistered);
});

test("finds a jar whose registration the contract did not announce", async () => {
  const oldest = await startApp({}, { generation: "A" });
  onTestFinished(() => oldest.close());
  const me = await oldest.signIn();
  await claim(oldest, me, "quiet");
  oldest.splitter.createJar({ jarId: "@quiet", owner: me.wallet.address });
  oldest.chain.closeLedger();
  for (const path of ["/creators/me", "/creators/quiet"]) {
    expect((await oldest.expectOk("GET", path, me)).creator.jar.status).toBe("verified");
  }
});

test.each(["before", "with"])("asks again about jars after a gap found %s a tip", async (when) => {
  const old = await startApp({}, { generation: "B" });
  onTestFinished(() => old.close());
  const { splitter, chain } = old;
  const creators = [];
  for (const slug of ["resplit", "sold", "sold-later", "quiet"]) {
    creators.push(await old.creator(slug));
  }
  const [resplit, sold, soldLater, quiet] = creators;
  await old.index();

  splitter.updateSplits(resplit.jarId, split(9000));
  for (const { jarId } of [sold, quiet]) splitter.transferJar(jarId, someWallet());
  for (let ledgers = 0; ledgers < 3; ledgers++) chain.closeLedger();
  chain.forgetBefore(chain.latestLedger);
  if (when === "before") await old.index();

  for (const { jarId } of [resplit, sold, soldLater]) {
    splitter.tip({ from: someWallet(), jarId, amount: 100n });
  }
  splitter.transferJar(soldLater.jarId, someWallet());
  await old.index();

  const { collaborators } = await old.expectOk("GET", "/analytics/collaborators", resplit);
  expect(collaborators.map(({ totalEarnedRaw }) => totalEarnedRaw)).toEqual(["90", "10"]);
  expect([await totalOf(old, sold), await totalOf(old, soldLater)]).toEqual(["0", "100"]);
  const { creator } = await old.expectOk("GET", "/creators/me", quiet);
  expect(creator.jar.status).toBe("owned_by_another");
});
