import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import {
  decodeTipSplitterEvent,
  TipSplitterReader,
} from "../../src/chain/contracts/tip-splitter.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import * as sc from "../../src/sandbox/chain/sc-values.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { ALICE, BOB, CAROL, TOKEN } from "./values.ts";
import { connect, startNode } from "./world.ts";

const position = { id: "0000004299262267392-0000000000", ledger: 1001, txHash: "ab".repeat(32) };
const ledgerClosedAt = "2026-11-01T00:00:05Z";
const jar = sc.string("@alice");
const [alice, bob, carol, token] = [ALICE, BOB, CAROL, TOKEN].map(sc.address);
const splits = [
  { to: ALICE, bps: 7000 },
  { to: CAROL, bps: 3000 },
];

const decode = (name, data, topics = [jar]) =>
  decodeTipSplitterEvent({
    ...position,
    ledgerClosedAt,
    ...sc.emittedBy(TOKEN, { name, topics, data }),
  });
const expected = (fields) => ({
  ...position,
  closedAt: new Date(ledgerClosedAt),
  jarId: "@alice",
  ...fields,
});

describe("decoding a tip", () => {
  const [amount, message, seq] = [sc.i128(100n), sc.string("hi"), sc.u64(1n)];
  const tuple = (...more) => sc.vec([bob, amount, message, ...more]);
  const pairs = sc.vec([sc.vec([alice, sc.i128(99n)])]);
  const triples = sc.vec([sc.vec([alice, sc.i128(99n), sc.bool(true)])]);
  const map = { from: bob, amount, message, breakdown: triples, seq, token, reference: sc.none() };
  const paid = { breakdown: [{ to: ALICE, moved: 99n, held: false }] };
  const held = { breakdown: [{ to: ALICE, moved: 99n, held: true }], token: TOKEN };

  it.each([
    ["three items", tuple(), {}],
    ["a breakdown", tuple(pairs), paid],
    ["a token", tuple(triples, token), held],
    ["a number and a reference", tuple(pairs, seq, sc.none()), paid],
    ["a token after the number", tuple(triples, seq, token), held],
    ["a map without a fee", sc.struct(map), held],
    ["a map with a fee", sc.struct({ ...map, fee: sc.i128(1n) }), { ...held, fee: 1n }],
  ])("reads the layout with %s", (_name, data, fields) => {
    const common = { kind: "tip", from: BOB, amount: 100n, message: "hi", fee: 0n };
    expect(decode("tip", data)).toEqual(expected({ ...common, ...fields }));
  });

  it.each([
    ["from", sc.u32(1)],
    ["amount", sc.vec([bob, sc.i128(-1n), message])],
    ["message", sc.vec([bob, amount])],
    ["breakdown", tuple(seq)],
    ["token", sc.struct({ ...map, token: seq })],
  ])("names a malformed %s", (name, data) => {
    expect(() => decode("tip", data)).toThrow(`${name} is not`);
  });
});

describe("decoding a jar event", () => {
  const created = { kind: "jar-created", owner: ALICE };
  const changed = { kind: "splits-changed" };
  const moved = { kind: "jar-transferred", previousOwner: ALICE, newOwner: BOB };
  const renamed = { kind: "jar-renamed", newJarId: "@new" };
  const deleted = { kind: "jar-deleted" };
  const count = sc.u32(2);
  const list = sc.vec(
    splits.map(({ to, bps }) => sc.struct({ to: sc.address(to), bps: sc.u32(bps) })),
  );
  const owners = { previous_owner: alice, new_owner: bob };

  it.each([
    ["jar_crtd", alice, [jar], created],
    ["jar_crtd", sc.struct({ owner: alice }), [jar], created],
    ["splits", count, [jar], changed],
    ["splits", sc.struct({ count }), [jar], changed],
    ["splits", sc.struct({ count, splits: list }), [jar], { ...changed, splits }],
    ["jar_xfer", bob, [jar], { ...moved, previousOwner: undefined }],
    ["jar_xfer", sc.vec([alice, bob]), [jar], moved],
    ["jar_xfer", sc.struct(owners), [jar], moved],
    ["jar_recov", sc.struct({ admin: carol, ...owners }), [jar], moved],
    ["jar_rnm", sc.vec([jar, sc.string("@new")]), [], renamed],
    ["jar_rnm", sc.struct({ jar_id: jar, new_jar_id: sc.string("@new") }), [jar], renamed],
    ["jar_del", jar, [], deleted],
    ["jar_del", sc.struct({ jar_id: jar }), [jar], deleted],
  ])("reads %s, layout %#", (name, data, topics, fields) => {
    expect(decode(name, data, topics)).toEqual(expected(fields));
  });

  it("passes over events that it does not follow", () => {
    expect(decode("recr_add", count, [bob, jar])).toBeUndefined();
    expect(decodeTipSplitterEvent({ ...position, value: "" })).toBeUndefined();
  });
});

const recordings = "../shared/data/tip-events";

it.skipIf(!existsSync(recordings))("decodes what the real contract emitted", () => {
  const decoded = readdirSync(recordings)
    .flatMap((file) => JSON.parse(readFileSync(`${recordings}/${file}`, "utf8")).events)
    .flatMap((event) => decodeTipSplitterEvent(event) ?? []);
  expect(decoded.map(({ kind }) => kind).join(" ")).toBe(
    "jar-created jar-created splits-changed splits-changed tip tip tip",
  );
  expect(decoded.at(-1)).toMatchObject({
    jarId: "@authtree-tip",
    amount: 100n,
    message: "tip",
    breakdown: [{ moved: 50n }, { moved: 50n }],
  });
});

describe("TipSplitterReader", () => {
  async function start(generation = "latest") {
    const chain = new LocalChain();
    const splitter = new TipSplitter(chain, { generation });
    splitter.seedJar({ jarId: "@alice", owner: ALICE, splits });
    const node = await startNode(chain);
    const rpc = connect([node.url]);
    const readerOf = (contractId) =>
      new TipSplitterReader({ rpc, contractId, passphrase: chain.passphrase });
    return { chain, splitter, node, readerOf, reader: readerOf(splitter.contractId) };
  }

  it.each(["A", "latest"])("reads a jar and the token of generation %s", async (generation) => {
    const { reader, splitter } = await start(generation);
    expect(await reader.getJar("@alice")).toEqual({ owner: ALICE, splits, ledger: 1000 });
    expect(await reader.getToken()).toBe(splitter.token);
  });

  it("tells a jar that is absent from a read that failed", async () => {
    const { reader, readerOf, node } = await start();
    expect(await reader.getJar("@nobody")).toBeUndefined();
    await expect(readerOf(TOKEN).getJar("@alice")).rejects.toThrow("Error(Storage, MissingValue)");
    node.faults.failNext({ httpStatus: 503 });
    await expect(reader.getJar("@nobody")).rejects.toThrow("HTTP 503");
  });

  it("reads a jar by its cleaned id, and answers for one that was too long to keep", async () => {
    const { reader, splitter } = await start("A");
    const cleaned = (id) => decode("jar_crtd", alice, [sc.string(id)]).jarId;
    splitter.seedJar({ jarId: "@alice\0é\\", owner: BOB });
    expect(await reader.getJar(cleaned("@alice\0é\\"))).toMatchObject({ owner: BOB });
    expect(await reader.getJar(cleaned("x".repeat(5000)))).toBeUndefined();
  });

  it("lists a transaction's transfers and tips in order, while the node has it", async () => {
    const { reader, splitter, chain } = await start();
    const hash = splitter.tipMany(BOB, [
      { jarId: "@alice", amount: 100n },
      { jarId: "@alice", amount: 10n },
    ]);
    chain.closeLedger();
    const ids = chain.history.transaction(hash).events.map(({ id }) => id);
    const transfer = { kind: "transfer", token: splitter.token, from: BOB };
    expect(await reader.transfersIn(hash)).toMatchObject([
      { ...transfer, to: ALICE, amount: 70n },
      { ...transfer, to: CAROL, amount: 30n },
      { kind: "tip", id: ids[2], amount: 100n },
      { ...transfer, to: ALICE, amount: 7n },
      { ...transfer, to: CAROL, amount: 3n },
      { kind: "tip", id: ids[5], amount: 10n },
    ]);
    chain.closeLedger();
    chain.forgetBefore(chain.latestLedger);
    expect(await reader.transfersIn(hash)).toBeUndefined();
  });

  it("reads a muxed transfer, and passes over another contract's malformed one", async () => {
    const { reader, chain } = await start();
    const transfer = (data) =>
      sc.emittedBy(TOKEN, { name: "transfer", topics: [bob, alice], data });
    const muxed = sc.struct({ amount: sc.i128(5n), to_muxed_id: sc.u64(9n) });
    const hash = chain.submit([transfer(sc.none()), transfer(muxed)]);
    chain.closeLedger();
    expect(await reader.transfersIn(hash)).toMatchObject([{ token: TOKEN, amount: 5n }]);
  });
});
