import { describe, expect, it } from "vitest";
import { TipSplitterReader } from "../../src/chain/contracts/tip-splitter.ts";
import { checkContract } from "../../src/chain/stream.ts";
import { startLoop } from "../../src/platform/loop.ts";
import { OperatorError } from "../../src/platform/operator-error.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import * as sc from "../../src/sandbox/chain/sc-values.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { ALICE, BOB } from "./values.ts";
import { catchUp, connect, running, startNode, useWorlds } from "./world.ts";

const createWorld = useWorlds();
const numbered = (count) => Array.from({ length: count }, (_, index) => String(index));

describe("paging", () => {
  it("stores once each the tips of a ledger and a transaction that outgrow a page", async () => {
    const { splitter, tip, follower, messages } = await createWorld();
    const all = numbered(12);
    splitter.tipMany(
      BOB,
      all.slice(0, 7).map((message) => ({ jarId: "@alice", amount: 100n, message })),
    );
    tip(...all.slice(7));
    await catchUp(follower({ pageSize: 3 }));
    expect(await messages()).toEqual(all);
  });

  it("calls a ledger read only once all of its events are stored", async () => {
    const { chain, follower, status, tip } = await createWorld();
    tip("a", "b", "c");
    const following = follower({ pageSize: 2 });
    await following.runOnce(running);
    expect((await status()).cursorLedger).toBe(chain.latestLedger - 1);
    await catchUp(following);
    expect((await status()).cursorLedger).toBe(chain.latestLedger);
  });

  it("crosses 25,000 quiet ledgers without waiting, saving the cursor as it goes", async () => {
    const { chain, tip, follower, messages, status } = await createWorld();
    chain.skipLedgers(25_000);
    tip("far");
    const following = follower();
    const cursors = [];
    for (let page = 0; page < 2; page++) {
      expect(await following.runOnce(running)).toBe(0);
      cursors.push(BigInt((await status()).cursor.slice(0, 19)) >> 32n);
    }
    expect(cursors).toEqual([10_999n, 20_998n]);
    expect(await catchUp(following)).toBe(1);
    expect(await messages()).toEqual(["far"]);
  });

  it("fetches the next page while it stores one, and prepares it after the commit", async () => {
    const { node, log, tip, follower, messages, indexer } = await createWorld();
    tip("a", "b", "c");
    const storedBefore = [];
    const hooks = {
      async prepare(events) {
        storedBefore.push(await messages());
        return events;
      },
      async store(tx, events) {
        await expect.poll(() => node.calls.getEvents).toBe(2);
        await indexer.store(tx, events);
      },
    };
    const loops = follower({ pageSize: 2, hooks }).jobs.map((job) => startLoop(job, log));
    await expect.poll(messages).toHaveLength(3);
    await Promise.all(loops.map((loop) => loop.stop()));
    expect(storedBefore).toEqual([[], ["a", "b"]]);
  });

  it("makes one call a poll at the head, and saves an idle cursor once a minute", async () => {
    const { chain, clock, node, follower, status } = await createWorld();
    const following = follower();
    await catchUp(following);
    const before = { ...node.calls };
    const cursors = new Set();
    for (let poll = 0; poll < 26; poll++) {
      clock.advance(5000);
      chain.closeLedger();
      expect(await following.runOnce(running)).toBeGreaterThan(50_000);
      cursors.add((await status()).cursor);
    }
    expect(cursors.size).toBe(3);
    expect(node.calls).toEqual({ ...before, getEvents: before.getEvents + 26 });
    expect((await status()).cursorLedger).toBe(chain.latestLedger);
  });

  it("asks for less after -32001, and for more again later", async () => {
    const { node, tip, follower, messages } = await createWorld();
    tip(...numbered(40));
    const sizes = [];
    const prepare = async (events) => (sizes.push(events.length), events);
    const following = follower({ pageSize: 8, hooks: { prepare } });
    const rpcError = { code: -32001, message: "request exceeded processing limit threshold" };
    node.faults.failNext({ rpcError }, { method: "getEvents" });
    await expect(following.runOnce(running)).rejects.toThrow("-32001");
    await catchUp(following);
    expect([sizes[0], Math.max(...sizes)]).toEqual([4, 8]);
    expect(await messages()).toEqual(numbered(40));
  });
});

describe("the start and the node's history", () => {
  it.each([
    [0, ["b", "c"], []],
    [1003, ["c"], []],
    [500, ["b", "c"], [{ fromLedger: 500, toLedger: 1001 }]],
  ])("starts from the setting %i", async (startLedger, stored, gaps) => {
    const { chain, tip, follower, messages, status } = await createWorld();
    for (const message of ["a", "b", "c"]) tip(message);
    chain.forgetBefore(1002);
    await catchUp(follower({ startLedger }));
    expect(await messages()).toEqual(stored);
    expect((await status()).gaps).toMatchObject(gaps);
  });

  it.each([
    ["an error", false],
    ["an empty page", true],
  ])("records the gap when an expired cursor gets %s", async (_answer, emptyPage) => {
    const { chain, node, tip, follower, messages, status, lines } = await createWorld();
    const following = follower();
    await catchUp(following);
    for (const message of ["lost", "lost", "kept"]) tip(message);
    chain.forgetBefore(1003);
    node.faults.emptyPageForExpiredCursor = emptyPage;
    await catchUp(following);
    expect(await messages()).toEqual(["kept"]);
    expect((await status()).gaps).toMatchObject([{ fromLedger: 1001, toLedger: 1002 }]);
    expect(lines.join()).toContain('"fromLedger":1001,"toLedger":1002');
  });

  it("records no gap when only ledgers that it had finished are gone", async () => {
    const { chain, tip, follower, messages, status } = await createWorld();
    const following = follower();
    await catchUp(following);
    tip("next");
    chain.forgetBefore(1001);
    await catchUp(following);
    expect(await messages()).toEqual(["next"]);
    expect((await status()).gaps).toEqual([]);
  });

  it("gives a silent node a minute before it accepts a gap from the others", async () => {
    const { chain, clock, node, tip, follower, status } = await createWorld();
    const archive = await startNode(chain);
    const following = follower({ urls: [node.url, archive.url] });
    await catchUp(following);
    for (const message of ["lost", "kept"]) tip(message);
    chain.forgetBefore(1002);
    archive.faults.failNext({ httpStatus: 503 }, { times: Infinity });
    await expect(following.runOnce(running)).rejects.toThrow("node 2 answered HTTP 503");
    clock.advance(60_000);
    await catchUp(following);
    expect((await status()).gaps).toMatchObject([{ fromLedger: 1001, toLedger: 1001 }]);
  });
});

describe("nodes that misbehave", () => {
  it("keeps its position when a lagging node refuses the cursor as too new", async () => {
    const { node, tip, follower, messages, status } = await createWorld();
    const following = follower();
    tip("a");
    await catchUp(following);
    const { cursor } = await status();
    tip("b");
    node.faults.lagLedgers = 2;
    await expect(following.runOnce(running)).rejects.toThrow("only ledgers 1000 to 1000");
    expect(await status()).toMatchObject({ cursor, gaps: [] });
    node.faults.clear();
    await catchUp(following);
    expect(await messages()).toEqual(["a", "b"]);
  });

  it("leaves a node that answers but has stopped advancing", async () => {
    const { chain, clock, node, tip, follower, messages } = await createWorld();
    const following = follower({ urls: [node.url, (await startNode(chain)).url] });
    await catchUp(following);
    tip("a");
    node.faults.lagLedgers = 1;
    clock.advance(30_000);
    await catchUp(following);
    await catchUp(following);
    expect(await messages()).toEqual(["a"]);
  });

  it("does not take a lagging node's word that a transaction is gone", async () => {
    const { chain, splitter, node, tip, follower } = await createWorld();
    const rpc = connect([node.url]);
    const { contractId } = splitter;
    const reader = new TipSplitterReader({ rpc, contractId, passphrase: chain.passphrase });
    tip("a");
    function prepare([{ txHash }]) {
      node.faults.lagLedgers = 1;
      return reader.transfersIn(txHash);
    }
    await expect(catchUp(follower({ rpc, hooks: { prepare } }))).rejects.toThrow("behind an event");
  });

  it("takes nothing from a node on another network", async () => {
    const { node, tip, follower, messages } = await createWorld();
    const stranger = await startNode(new LocalChain({ passphrase: "Another Network" }));
    tip("a");
    const misled = follower({ urls: [stranger.url] });
    await expect(misled.runOnce(running)).rejects.toThrow('on the network "Another Network", not');
    await misled.finish();
    await catchUp(follower({ urls: [stranger.url, node.url] }));
    expect(await messages()).toEqual(["a"]);
    expect(stranger.calls).toMatchObject({ getEvents: 0, getHealth: 0 });
  });

  it("rides out 429, 503 and silence in its loop, and logs no key", async () => {
    const { node, tip, follower, messages, log, lines } = await createWorld();
    tip("a");
    const echo = { rpcError: { code: -32000, message: "no quota for secretkey" } };
    for (const fault of [echo, { httpStatus: 429 }, { httpStatus: 503 }, "hang"]) {
      node.faults.failNext(fault, { method: "getEvents" });
    }
    const loop = startLoop(follower({ urls: [`${node.url}/secretkey`], timeoutMs: 500 }), log);
    await expect.poll(messages).toEqual(["a"]);
    await loop.stop();
    expect(lines.join()).toContain("no quota for [hidden]");
    expect(lines.join()).not.toContain("secretkey");
  });
});

describe("awkward events", () => {
  it("follows events of one, two and three topics, across an upgrade", async () => {
    const { chain, splitter, indexer, tip, follower, messages, status } = await createWorld({
      generation: "B",
    });
    const { contractId } = splitter;
    tip("tuple");
    const upgraded = new TipSplitter(chain, { contractId, generation: "v2" });
    upgraded.seedJar({ jarId: "@alice", owner: ALICE });
    upgraded.tip({ from: BOB, jarId: "@alice", amount: 100n, message: "map" });
    upgraded.renameJar("@alice", "@alicia");
    const topics = [sc.address(BOB), sc.string("@alice")];
    chain.submit([sc.emittedBy(contractId, { name: "recr_add", topics, data: sc.none() })]);
    chain.closeLedger();
    const topicCounts = [];
    const { decode } = indexer;
    const hooks = { decode: (event) => (topicCounts.push(event.topic.length), decode(event)) };
    await catchUp(follower({ hooks }));
    expect(topicCounts).toEqual([2, 2, 1, 3]);
    expect(await messages()).toEqual(["tuple", "map", "jar-renamed"]);
    expect((await status()).undecodedEvents).toBe(0);
  });

  it("stores messages with NUL, invalid UTF-8 or great length", async () => {
    const { tip, follower, messages } = await createWorld({ generation: "A" });
    tip("a\0b", Uint8Array.of(0x61, 0xff, 0), "x".repeat(16_000));
    await catchUp(follower());
    expect(await messages()).toEqual(["a\uFFFDb", "a\uFFFD\uFFFD", "x".repeat(16_000)]);
  });

  it("drops the events of a failed transaction", async () => {
    const { chain, splitter, tip, follower, messages } = await createWorld();
    const event = { name: "jar_del", topics: [sc.string("@alice")], data: sc.none() };
    chain.submit([sc.emittedBy(splitter.contractId, event)], { successful: false });
    tip("a");
    await catchUp(follower());
    expect(await messages()).toEqual(["a"]);
  });

  it("keeps what does not decode, and replays it once a later release can", async () => {
    const { db, stream, chain, splitter, indexer, tip, follower, messages, status } =
      await createWorld();
    chain.submit([{ contractId: splitter.contractId, topic: ["AAAA"], value: "\0" }]);
    tip("a", "new 1", "new 2", "new 3", "b");
    function decode(raw) {
      const event = indexer.decode(raw);
      if (event.message.startsWith("new")) throw new Error("unknown layout");
      return event;
    }
    const older = follower({ hooks: { decode } });
    await catchUp(older);
    await older.finish();
    expect(await messages()).toEqual(["a", "b"]);
    expect((await status()).undecodedEvents).toBe(4);

    await catchUp(follower({ pageSize: 2 }));
    expect(await messages()).toEqual(["a", "new 1", "new 2", "new 3", "b"]);
    expect((await status()).undecodedEvents).toBe(1);
    const kept = db.selectFrom("setAsideEvents").select("reason").where("stream", "=", stream);
    expect(await kept.execute()).toEqual([{ reason: "the value is cut short" }]);
  });
});

describe("commits and the lease", () => {
  it.each(["prepare", "store"])("retries the whole page when %s fails", async (step) => {
    const { chain, indexer, tip, follower, messages, status } = await createWorld();
    tip("a", "b", "c");
    let failures = 1;
    async function failOnce(...args) {
      const result = await indexer[step](...args);
      if (failures-- > 0) throw new Error("inner detail");
      return result;
    }
    const following = follower({ pageSize: 2, hooks: { [step]: failOnce } });
    await expect(following.runOnce(running)).rejects.toThrow("inner detail");
    expect(await status()).toMatchObject({
      cursorLedger: chain.latestLedger - 1,
      lastError: "Indexer poll failed. The log has the reason.",
    });
    await catchUp(following);
    expect(await messages()).toEqual(["a", "b", "c"]);
    expect((await status()).lastError).toBeNull();
  });

  it("stands by while another renews the lease, and takes it once handed back", async () => {
    const { clock, tip, follower, messages } = await createWorld();
    const [first, second] = [follower(), follower()];
    for (let poll = 0; poll < 5; poll++) {
      await catchUp(first);
      clock.advance(6000);
    }
    tip("a");
    await catchUp(second);
    expect(await messages()).toEqual([]);
    await first.finish();
    await catchUp(second);
    expect(await messages()).toEqual(["a"]);
  });

  it("discards the page of a follower that stalled while another took over", async () => {
    const { endLeases, tip, follower, messages } = await createWorld();
    tip("a");
    async function prepare(events) {
      await endLeases();
      await catchUp(follower());
      expect(await messages()).toEqual(["a"]);
      return events;
    }
    await catchUp(follower({ hooks: { prepare } }));
    expect(await messages()).toEqual(["a"]);
  });

  it("refuses to continue a stream with another contract", async () => {
    const { db, stream, chain, splitter, follower } = await createWorld();
    const { contractId } = new TipSplitter(chain);
    await checkContract(db, stream, contractId);
    await catchUp(follower());
    await checkContract(db, stream, splitter.contractId);
    await expect(checkContract(db, stream, contractId)).rejects.toThrow(OperatorError);
    await expect(catchUp(follower({ hooks: { contractId } }))).rejects.toThrow(
      "ledgerbell reindex --new-contract",
    );
  });
});
