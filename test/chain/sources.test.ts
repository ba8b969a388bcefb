import { describe, expect, it } from "vitest";
import { streamStatus } from "../../src/chain/status.ts";
import { startLoop } from "../../src/platform/loop.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { ALICE, BOB } from "./values.ts";
import { catchUp, running, useWorlds } from "./world.ts";

const createWorld = useWorlds();

/** A further contract, with a consumer that lists its tips' messages. */
function addSource({ chain, stream, indexer }, suffix) {
  const splitter = new TipSplitter(chain);
  splitter.seedJar({ jarId: "@alice", owner: ALICE });
  const name = `${stream}-${suffix}`;
  const messages = [];
  const store = async (_tx, events) => void messages.push(...events.map(({ message }) => message));
  return {
    messages,
    source: { name, contractId: splitter.contractId, startLedger: 0 },
    consumer: { ...indexer, name, source: name, store },
    tip: (message) => splitter.tip({ from: BOB, jarId: "@alice", amount: 100n, message }),
  };
}

const withSources = (added) => ({
  others: added.map(({ source }) => source),
  consumers: added.map(({ consumer }) => consumer),
});

describe("several sources", () => {
  it.each([
    [25, 1],
    [26, 2],
  ])("at the head, %i are served by %i getEvents", async (count, calls) => {
    const world = await createWorld();
    const added = Array.from({ length: count - 1 }, (_, n) => addSource(world, n));
    const following = world.follower(withSources(added));
    await catchUp(following);

    for (const { tip, source } of added) tip(source.name);
    world.tip("first");
    const before = world.node.calls.getEvents;
    await catchUp(following);
    expect(world.node.calls.getEvents - before).toBe(calls);
    expect(await world.messages()).toEqual(["first"]);
    for (const { messages, source } of added) expect(messages).toEqual([source.name]);
  });

  it("that reached the head at different ledgers each get an event once, and only their own gap", async () => {
    const world = await createWorld();
    const { chain, db } = world;
    const late = addSource(world, "late");
    const following = world.follower(withSources([late]));
    const [early, later] = following.jobs;
    await catchUp(early);
    late.tip("a");
    world.tip("lost");
    late.tip("b");
    world.tip("kept");
    await catchUp(later);

    chain.forgetBefore(1002);
    late.tip("c");
    world.tip("new");
    await catchUp(following);
    expect(await world.messages()).toEqual(["kept", "new"]);
    expect((await world.status()).gaps).toMatchObject([{ fromLedger: 1001, toLedger: 1001 }]);
    expect(late.messages).toEqual(["a", "b", "c"]);
    expect((await streamStatus(db, late.source.name)).gaps).toEqual([]);
  });

  it("are not delayed by one whose catching up hangs", async () => {
    const world = await createWorld();
    const { node, log } = world;
    const behind = addSource(world, "behind");
    const { jobs } = world.follower({ ...withSources([behind]), pollIntervalMs: 20 });
    const [first, second, consumer] = jobs;
    await catchUp(first);
    node.faults.failNext("hang", { method: "getEvents" });
    const loops = [startLoop(second, log)];
    await expect.poll(() => node.calls.getEvents).toBe(2);

    loops.push(startLoop(first, log), startLoop(consumer, log));
    world.tip("a");
    await expect.poll(world.messages).toEqual(["a"]);
    expect((await streamStatus(world.db, behind.source.name)).cursor).toBeNull();
    await Promise.all(loops.map((loop) => loop.stop()));
  });

  it("part for a burst of one, and share a call again after it", async () => {
    const world = await createWorld();
    const quiet = addSource(world, "quiet");
    const following = world.follower({ ...withSources([quiet]), pageSize: 2 });
    await catchUp(following);
    world.tip(..."abcdefghij");
    quiet.tip("after the burst");
    world.tip();
    await following.runOnce(running);
    expect(quiet.messages).toEqual(["after the burst"]);

    await catchUp(following);
    expect(await world.messages()).toEqual([..."abcdefghij"]);
    const before = world.node.calls.getEvents;
    await following.runOnce(running);
    expect(world.node.calls.getEvents - before).toBe(1);
  });
});

it("a process whose clock is 45 s ahead does not take over a lease", async () => {
  const { clock, node, tip, follower, messages } = await createWorld();
  const first = follower();
  await catchUp(first);
  clock.advance(45_000);
  tip("a");
  const before = node.calls.getEvents;
  await catchUp(follower());
  expect(node.calls.getEvents).toBe(before);

  await catchUp(first.jobs[0]);
  await catchUp(follower());
  expect(await messages()).toEqual([]);
  await catchUp(first);
  expect(await messages()).toEqual(["a"]);
});
