import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { CannotHandle } from "../../src/chain/consumer.ts";
import { judgeIndexer } from "../../src/chain/monitoring.ts";
import { RpcError, Unavailable } from "../../src/chain/rpc-errors.ts";
import { MOST_SET_ASIDE } from "../../src/chain/set-aside.ts";
import { streamStatus } from "../../src/chain/status.ts";
import { DAY, MINUTE, SECOND } from "../../src/platform/clock.ts";
import { startLoop } from "../../src/platform/loop.ts";
import { catchUp, running, useWorlds } from "./world.ts";

const createWorld = useWorlds();

const findings = async ({ status, clock }) =>
  judgeIndexer(await status(), { clock, settings: {} }).map(
    ({ level, text }) => `${level}: ${text}`,
  );

const pagesIn = ({ db, stream }) =>
  db.selectFrom("chainLog").select("page").where("stream", "=", stream).execute();

/** A consumer that lists the messages it is given, and fails while `isBroken`. */
function listener({ indexer }, name, overrides = {}) {
  const consumer = {
    ...{ ...indexer, name, messages: [], isBroken: false },
    async store(_tx, events) {
      if (consumer.isBroken) throw new Error("broken");
      consumer.messages.push(...events.map(({ message }) => message));
    },
    ...overrides,
  };
  return consumer;
}

describe("a consumer that is stuck", () => {
  it("stops no other, shows as behind, and loses nothing that RPC drops meanwhile", async () => {
    const world = await createWorld();
    const { chain, clock, db, stream } = world;
    const stuck = listener(world, "stuck", { isBroken: true });
    const following = world.follower({ consumers: [stuck] });
    world.tip("a");
    const firstLedger = chain.latestLedger;
    await expect(catchUp(following)).rejects.toThrow("broken");
    clock.advance(8 * DAY);
    world.tip("b");
    await expect(catchUp(following)).rejects.toThrow("broken");

    expect(await world.messages()).toEqual(["a", "b"]);
    expect((await streamStatus(db, stream, [stream])).cursorLedger).toBe(chain.latestLedger);
    expect((await world.status()).cursorLedger).toBe(firstLedger - 1);
    expect(await findings(world)).toEqual([expect.stringMatching(/^fault: It is 8 days behind/)]);

    chain.forgetBefore(chain.latestLedger);
    stuck.isBroken = false;
    await catchUp(following);
    expect(stuck.messages).toEqual(["a", "b"]);
    expect(await findings(world)).toEqual([expect.stringMatching(/^ok/)]);
    expect(await pagesIn(world)).toEqual([]);
  });
});

describe("a derived log", () => {
  function derive(world) {
    const store = async (_tx, events) =>
      events.map(({ id, ledger, closedAt, message }) => ({
        ...{ id, ledger, ledgerClosedAt: closedAt.toISOString() },
        message: message.toUpperCase(),
      }));
    const readers = ["one", "two"].map((name) =>
      listener(world, name, { after: world.stream, decode: (entry) => entry }),
    );
    return { readers, following: world.follower({ hooks: { store }, consumers: readers }) };
  }

  it("is kept until each of its readers has had it", async () => {
    const world = await createWorld();
    const { readers, following } = derive(world);
    const [one, two] = readers;
    two.isBroken = true;
    world.tip("a", "b");
    await expect(catchUp(following)).rejects.toThrow("broken");
    expect(one.messages).toEqual(["A", "B"]);
    expect(await pagesIn(world)).toHaveLength(1);
    expect((await world.status()).cursorLedger).toBe(world.chain.latestLedger - 1);

    two.isBroken = false;
    await catchUp(following);
    expect([one.messages, two.messages]).toEqual(Array(2).fill(["A", "B"]));
    expect(await pagesIn(world)).toEqual([]);
  });

  it("wakes its readers at once, as the follower's does", async () => {
    const world = await createWorld();
    const { readers, following } = derive(world);
    await catchUp(following);
    const [follower, ...consumers] = following.jobs;
    // Left to themselves, these would not look again for a day.
    const loops = consumers.map((job) => {
      const runOnce = async (signal) => (await job.runOnce(signal)) && DAY;
      return startLoop({ name: job.name, attach: (wake) => job.attach(wake), runOnce }, world.log);
    });
    for (const [index, message] of ["a", "b"].entries()) {
      world.tip(message);
      await follower.runOnce(running);
      await expect.poll(() => readers[1].messages).toHaveLength(index + 1);
    }
    await Promise.all(loops.map((loop) => loop.stop()));
  });
});

describe("an event that cannot be handled", () => {
  /** A message such as "x+y 2" has the keys x and y. Those in `failing` cannot be prepared. */
  async function keyedWorld(cause = new Error("secret detail")) {
    const world = await createWorld();
    const failing = new Set(["x"]);
    const handled = [];
    const keysOf = ({ message }) => message.split(" ")[0].split("+");
    const hooks = {
      keysOf,
      async prepare(events) {
        const key = events.flatMap(keysOf).find((each) => failing.has(each));
        if (key) throw new CannotHandle([key], cause);
        return events;
      },
      store: async (_tx, events) => void handled.push(...events.map(({ message }) => message)),
    };
    return { ...world, failing, handled, start: () => world.follower({ hooks, pageSize: 2 }) };
  }

  it("holds back only later events of its keys, visibly, and they follow in order", async () => {
    const world = await keyedWorld();
    const { chain, clock, failing, handled } = world;
    const following = world.start();
    world.tip("x 1", "y 2", "x+y 3", "y 4", "z 5");
    await catchUp(following);
    expect(handled).toEqual(["y 2", "z 5"]);
    expect(await world.status()).toMatchObject({
      ...{ cursorLedger: chain.latestLedger, waitingEvents: 3, undecodedEvents: 0 },
      waiting: ["x", "y"].map((key) => ({ key, events: 2, ledger: chain.latestLedger })),
    });
    const [, warning] = await findings(world);
    expect(warning).toMatch(/^warning: The events of x are set aside, from ledger 1001 on/);
    expect(warning).not.toContain("secret detail");
    expect(world.lines.join()).toContain("secret detail");

    failing.clear();
    world.tip("y 6");
    await catchUp(following);
    expect(handled).toHaveLength(2);
    clock.advance(SECOND);
    await catchUp(following);
    expect(handled.slice(2)).toEqual(["x 1", "x+y 3", "y 4", "y 6"]);
    expect(await world.status()).toMatchObject({ waitingEvents: 0, waiting: [] });
  });

  it("goes on holding them back in another process, and is retried within a minute", async () => {
    const world = await keyedWorld();
    const first = world.start();
    world.tip("x 1");
    await catchUp(first);
    await first.finish();

    const second = world.start();
    for (let n = 0; n < 10; n++) {
      world.clock.advance(MINUTE);
      world.tip();
      await catchUp(second);
    }
    world.failing.clear();
    world.tip("x 2");
    await catchUp(second);
    expect(world.handled).toEqual([]);
    world.clock.advance(MINUTE);
    await catchUp(second);
    expect(world.handled).toEqual(["x 1", "x 2"]);
  });

  it("keeps its page whole for a minute while no node answers", async () => {
    const outage = new RpcError("simulateTransaction", [new Unavailable("answered HTTP 503")]);
    const world = await keyedWorld(outage);
    const following = world.start();
    world.tip("x 1", "y 2");
    await expect(catchUp(following)).rejects.toThrow("HTTP 503");
    expect(world.handled).toEqual([]);
    world.clock.advance(MINUTE);
    await catchUp(following);
    expect(world.handled).toEqual(["y 2"]);
    expect((await findings(world)).join()).toContain("HTTP 503");
  });

  const fill = ({ db, stream }, keys) =>
    sql`
      insert into set_aside_events (stream, consumer, id, event, keys, reason)
      select ${stream}, ${stream}, 'old ' || n, '{}', ${keys}::text::jsonb, 'old'
      from generate_series(2, ${MOST_SET_ASIDE}::integer) as n`.execute(db);

  it("stays in the log once too many wait", async () => {
    const world = await keyedWorld();
    const following = world.start();
    await catchUp(following);
    await fill(world, '["old"]');
    world.tip("x 1", "x 2");
    await expect(catchUp(following)).rejects.toThrow("No more than 10000 events");
    world.failing.clear();
    await catchUp(following);
    expect(world.handled).toEqual(["x 1", "x 2"]);
  });

  it("is not kept once too many do not decode, and health says how to get it back", async () => {
    const world = await createWorld();
    const following = world.follower();
    await catchUp(following);
    await fill(world, null);
    const malformed = { contractId: world.splitter.contractId, topic: ["AAAA"], value: "AAAA" };
    world.chain.submit([malformed, malformed, malformed]);
    world.tip("a");
    await catchUp(following);
    expect(await world.messages()).toEqual(["a"]);
    const status = await world.status();
    expect(status.undecodedEvents).toBe(MOST_SET_ASIDE);
    expect(judgeIndexer(status, { ...world, settings: {} })[1].fix).toContain("reindex");
    expect(world.lines.join()).toContain("too many events do not decode");
  });
});
