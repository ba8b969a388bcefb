import fc from "fast-check";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY, HOUR, later } from "../../src/platform/clock.ts";
import { divide } from "../../src/sandbox/chain/splitter/shares.ts";
import { startApp } from "../support/app.ts";
import { testWallet } from "../support/wallet.ts";
import { claim, pagedIndexer, someToken, someWallet } from "./world.ts";

let app;
beforeAll(async () => void (app = await startApp({ JWT_EXPIRES_IN: "10y" })));
afterAll(() => app.close());

const collaborators = [testWallet(), testWallet(), testWallet()];
const payees = collaborators.map(({ address }) => address);
const supporters = [someWallet(), someWallet(), someWallet(), payees[0]];
const otherToken = someToken();

const step = fc.record({
  kind: fc.constantFrom(
    ...Array(7).fill("tip"),
    ...["splits", "splits", "transfer", "rename", "delete", "claim", "claim", "index", "rescan"],
  ),
  jar: fc.nat(2),
  who: fc.nat(2),
  pick: fc.nat(119),
  amount: fc.oneof(fc.bigInt(20_000n, 99_999n), fc.bigInt(20_000n, 2n ** 100n)),
});

const history = fc.record({
  generation: fc.constantFrom("B", "latest"),
  /** Whether the jars are older than the node's history, so that their owners must be assumed. */
  seeded: fc.boolean(),
  steps: fc.array(step, { minLength: 25, maxLength: 50 }),
});

function splitsOf(pick: number) {
  const bps = 1 + pick * 83;
  return [
    { to: payees[pick % 3], bps },
    { to: payees[(pick + 1) % 3], bps: 10_000 - bps },
  ];
}

let histories = 0;

/** Plays a history, and answers its people, and each tip's true owner and payouts by its hash. */
async function play({ generation, seeded, steps }) {
  const latest = generation === "latest";
  const fee = { bps: latest ? 100 : 0, payee: app.splitter.admin };
  const { splitter, catchUp, index } = pagedIndexer(app, { generation, feeBps: fee.bps });
  const people = [await app.signIn(), await app.signIn(), await app.signIn()];
  const ids = [0, 1, 2].map((jar) => `@h${histories}-${jar}`);
  histories++;
  const jars = new Map();
  const truth = new Map();
  const seen = [];

  function open(jarId, jar, quietly = false) {
    jars.set(jarId, jar);
    splitter[quietly ? "seedJar" : "createJar"]({ jarId, ...jar });
  }
  for (const at of [0, 1]) {
    open(ids[at], { owner: people[at].wallet.address, splits: splitsOf(at + 30) }, seeded);
  }

  for (const { kind, jar: at, who, pick, amount } of steps) {
    const [jarId, owner] = [ids[at], people[who].wallet.address];
    const jar = jars.get(jarId);
    const freeId = ids.find((id) => !jars.has(id));
    if (kind === "claim") await claim(app, people[who], jarId, { splits: splitsOf(pick) });
    else if (kind === "index") seen.push(...(await catchUp(1 + (pick % 4))));
    else if (kind === "rescan") await index(seen.slice(pick % (seen.length + 1)), 7);
    else if (!jar) open(jarId, { owner, splits: splitsOf(pick) });
    else if (kind === "splits") splitter.updateSplits(jarId, (jar.splits = splitsOf(pick)));
    else if (kind === "transfer" && owner !== jar.owner) {
      splitter.transferJar(jarId, (jar.owner = owner));
    } else if (kind === "rename" && latest && freeId) {
      splitter.renameJar(jarId, freeId);
      jars.set(freeId, jar).delete(jarId);
    } else if (kind === "delete" && latest) {
      splitter.deleteJar(jarId);
      jars.delete(jarId);
    } else {
      const from = supporters[pick % 4];
      const held = latest && pick % 3 === 0 ? [payees[1]] : [];
      const token = latest && pick % 5 === 0 ? otherToken : undefined;
      const payment = { from, amount, splits: jar.splits, fee, cannotReceive: held };
      const { shares } = divide(generation, payment);
      const txHash = splitter.tip({ from, jarId, amount, held, token });
      truth.set(txHash, { owner: jar.owner, shares: shares.filter(({ moved }) => moved > 0n) });
    }
    app.clock.advance(2 * HOUR);
    app.chain.closeLedger();
  }
  await catchUp(2);
  return { people, truth };
}

function sharesOf({ payees, paid, held }) {
  return payees
    .map((to, at) => ({ to, paid: BigInt(paid[at]), held: BigInt(held?.[at] ?? 0) }))
    .filter(({ paid, held }) => paid + held > 0n);
}

/** One line a key: the key's parts, then the sum of each value. */
function sumBy(rows, keyOf, valuesOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row).join(" ");
    const sums = groups.get(key) ?? [];
    groups.set(
      key,
      valuesOf(row).map((value, at) => BigInt(value) + (sums[at] ?? 0n)),
    );
  }
  return [...groups].map(([key, sums]) => [key, ...sums].join(" ")).sort();
}

const bases = ["breakdown", "splits", "transfers", "estimate", "unknown"];
const allShares = (tips) => tips.flatMap((tip) => sharesOf(tip).map((it) => ({ ...tip, ...it })));
const tally = ({ amount }) => [1, amount];
const payout = ({ paid, held }) => [paid, held];
const dayOf = (time) => time.toISOString().slice(0, 10);

function recompute(tips) {
  const booked = tips.filter(({ book }) => book !== null);
  const keyOf = ({ book, asset, supporter }) => [book, asset, supporter];
  const isFirstFromSupporter = (tip) =>
    tip === booked.find((other) => keyOf(other).join() === keyOf(tip).join());
  const byBasis = (tip) => bases.map((basis) => tip.basis === basis);

  return {
    "book, asset, tip_count, amount, fees, supporters, by_breakdown, by_splits, by_transfers, by_estimate, by_unknown from book_totals":
      sumBy(
        booked,
        (tip) => [tip.book, tip.asset],
        (tip) => [...tally(tip), tip.fee, isFirstFromSupporter(tip), ...byBasis(tip)],
      ),
    "book, asset, day::text, tip_count, amount from book_days": sumBy(
      booked,
      (tip) => [tip.book, tip.asset, dayOf(tip.ledgerAt)],
      tally,
    ),
    "book, asset, supporter, tip_count, amount from book_supporters": sumBy(booked, keyOf, tally),
    "book, asset, payee, paid, held from book_collaborators": sumBy(
      allShares(booked),
      (share) => [share.book, share.asset, share.to],
      payout,
    ),
    "payee, jar_id, asset, paid, held from earnings": sumBy(
      allShares(tips.filter(({ basis }) => basis !== "estimate")),
      (share) => [share.to, share.jarId, share.asset],
      payout,
    ),
  };
}

const sum = (rows, valueOf) => String(rows.reduce((total, row) => total + valueOf(row), 0n));
const amountOf = (tips) => sum(tips, ({ amount }) => amount);
const lines = (rows, ...keys) => rows.map((row) => keys.map((key) => row[key]).join(" ")).sort();
const read = (path, session) => app.expectOk("GET", `/analytics/${path}`, session);

/** `tips` are the creator's, newest first. */
async function expectBooks(session, tips) {
  const main = tips.filter(({ asset }) => asset === "USDC");
  const other = tips.filter(({ asset }) => asset !== "USDC");

  const { otherTokens, ...totals } = await read("totals", session);
  expect(totals).toEqual({
    totalTips: main.length,
    totalAmountRaw: amountOf(main),
    uniqueSupporters: new Set(main.map(({ supporter }) => supporter)).size,
  });
  expect(lines(otherTokens, "token", "tipCount", "totalAmountRaw")).toEqual(
    sumBy(other, (tip) => [tip.asset], tally),
  );

  const { series } = await read("timeseries?days=7", session);
  const today = new Date(series.at(-1).date);
  expect(series).toEqual(
    [6, 5, 4, 3, 2, 1, 0].map((ago) => {
      const date = dayOf(later(today, -ago * DAY));
      const ofDay = main.filter(({ ledgerAt }) => dayOf(ledgerAt) === date);
      return { date, tipCount: ofDay.length, amountRaw: amountOf(ofDay) };
    }),
  );

  const { supporters: top } = await read("top-supporters", session);
  expect(lines(top, "fromAddress", "tipCount", "totalAmountRaw")).toEqual(
    sumBy(main, (tip) => [tip.supporter], tally),
  );
  const ranked = top.map(({ totalAmountRaw }) => BigInt(totalAmountRaw));
  expect(ranked).toEqual(ranked.toSorted((a, b) => Number(b - a)));

  const report = await read("collaborators", session);
  const shares = allShares(main);
  const paid = report.collaborators.filter((row) => row.totalEarnedRaw + row.heldRaw !== "00");
  expect(lines(paid, "to", "totalEarnedRaw", "heldRaw")).toEqual(
    sumBy(shares, (share) => [share.to], payout),
  );
  const count = (source) => [source, main.filter(({ basis }) => basis === source).length];
  expect(report).toMatchObject({
    tipCount: main.length,
    totalAmountRaw: amountOf(main),
    unallocatedRaw: String(BigInt(amountOf(main)) - BigInt(sum(shares, (share) => share.paid))),
    feesRaw: sum(main, ({ fee }) => fee),
    heldRaw: sum(shares, ({ held }) => held),
    basis: { sources: Object.fromEntries(bases.map(count)) },
  });

  const ids = main.map(({ eventId }) => eventId);
  expect((await read("recent?limit=100", session)).tips.map(({ id }) => id)).toEqual(ids);
  expect((await read("export", session)).match(/^\d+-\d+/gm) ?? []).toEqual(ids);
}

async function expectEarnings(session, tips) {
  const shares = allShares(tips).filter(
    ({ to, basis }) => to === session.wallet.address && basis !== "estimate",
  );
  const tokenOf = (share) => (share.asset === "USDC" ? app.splitter.token : share.asset);
  const { jars, otherTokens, ...main } = await read("earnings", session);
  expect(lines(jars, "jarId", "token", "totalEarnedRaw", "heldRaw")).toEqual(
    sumBy(shares, (share) => [share.jarId, tokenOf(share)], payout),
  );
  const byToken = [{ ...main, token: app.splitter.token }, ...otherTokens];
  const nothing = { asset: "USDC", paid: 0n, held: 0n };
  expect(lines(byToken, "token", "totalEarnedRaw", "heldRaw")).toEqual(
    sumBy([nothing, ...shares], (share) => [tokenOf(share)], payout),
  );
}

test("over random histories, tips agree with the chain and every rollup with the tips", async () => {
  const all = (table) => app.db.selectFrom(table).selectAll().execute();
  const earners = await Promise.all(collaborators.map((wallet) => app.signIn(wallet)));
  const property = fc.asyncProperty(history, async (played) => {
    const { people, truth } = await play(played);
    const [rows, creators, events] = await Promise.all(["tips", "creators", "events"].map(all));
    const tips = rows.map((tip) => ({ ...tip, amount: tip.amount - tip.kept }));

    for (const [query, expected] of Object.entries(recompute(tips))) {
      const { rows } = await sql.raw(`select ${query}`).execute(app.db);
      expect(rows.map((row) => Object.values(row).join(" ")).sort(), query).toEqual(expected);
    }
    const newestFirst = tips.toSorted((a, b) => (a.eventId < b.eventId ? 1 : -1));
    for (const person of people) {
      const { book } = creators.find(({ id }) => id === person.id);
      await expectBooks(
        person,
        newestFirst.filter((tip) => tip.book === book),
      );
    }
    for (const earner of earners) await expectEarnings(earner, tips);
    expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);

    const ours = tips.filter(({ txHash }) => truth.has(txHash));
    expect(ours).toHaveLength(truth.size);
    for (const tip of ours) {
      const { owner, shares } = truth.get(tip.txHash);
      const stored = sharesOf(tip).map(({ to, paid, held }) => ({
        to,
        moved: paid + held,
        held: held > 0n,
      }));
      expect(stored).toEqual(shares);
      expect(tip.amount).toBe(tip.fee + BigInt(sum(shares, ({ moved }) => moved)));
      if (played.seeded) continue;
      const creator = creators.find(({ wallet }) => wallet === owner);
      expect(tip.jarOwner).toBe(owner);
      expect([null, creator.book]).toContain(tip.book);
      expect(tip.unclaimedJar).not.toBe(creator.jarId);
    }
  });
  await fc.assert(property, { seed: 20_270_103, numRuns: 15, endOnFailure: true });
}, 120_000);
