import fc from "fast-check";
import { sql } from "kysely";
import { expect, it } from "vitest";
import { catchUp, running, startNode, useWorlds } from "./world.ts";

const createWorld = useWorlds();

const rpcFaults = [
  { httpStatus: 429, retryAfter: 3 },
  { httpStatus: 503 },
  { rpcError: { code: -32001, message: "request exceeded processing limit threshold" } },
  { rpcError: { code: -32600, message: "database is locked" } },
  "reset",
];

function die(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 5000 });
  return (sides) => numbers.pop() % sides;
}

/** A transaction may fail just before its commit, or commit and still be reported as failed. */
function unreliable(db, nextFault) {
  async function execute(work) {
    const fault = nextFault();
    const result = await db.transaction().execute(async (tx) => {
      const outcome = await work(tx);
      if (fault === "rollback") await sql`select 1 / 0`.execute(tx);
      return outcome;
    });
    if (fault === "lost answer") throw new Error("connection lost after commit");
    return result;
  }
  return new Proxy(db, {
    get: (target, name) =>
      name === "transaction" ? () => ({ execute }) : target[name].bind(target),
  });
}

it.each([1, 2, 3])("two followers store the chain's truth under faults, seed %i", async (seed) => {
  const world = await createWorld();
  const { chain, clock } = world;
  // The followers race, so they have a die of their own and the chain's history stays repeatable.
  const [roll, rollInRace] = [die(seed), die(-seed)];
  const nodes = [world.node, await startNode(chain)];
  const errors = new Set();
  const truth = [];

  const start = () =>
    world.follower({
      db: unreliable(world.db, () => ["rollback", "lost answer"][rollInRace(8)]),
      urls: nodes.map(({ url }) => url),
      pageSize: 5,
      hooks: {
        async prepare(events) {
          if (rollInRace(10) === 0) throw new Error("chain read failed");
          // A stall past the lease, which lets the other follower in.
          if (rollInRace(4) === 0) await world.endLeases();
          return events;
        },
      },
    });
  const followers = [start(), start()];

  for (let step = 0; step < 120; step++) {
    const messages = Array.from({ length: roll(7) }, (_, index) => `${step}.${index}`);
    truth.push(...messages);
    world.tip(...messages);
    if (roll(40) === 0) chain.skipLedgers(11_000);
    clock.advance(roll(5000));
    for (const { faults } of nodes) {
      faults.lagLedgers = roll(4) === 0 ? roll(5) : 0;
      if (roll(4) === 0) faults.failNext(rpcFaults[roll(rpcFaults.length)]);
    }
    // A crash: the lease is not handed back.
    if (roll(20) === 0) followers[roll(2)] = start();
    if (roll(5) === 0) await world.endLeases();
    const runs = followers.map((follower) => follower.runOnce(running));
    await Promise.all(runs.map((run) => run.catch(({ message }) => errors.add(message))));
  }

  for (const { faults } of nodes) faults.clear();
  clock.advance(60_000);
  await world.endLeases();
  await catchUp(world.follower());
  expect(await world.messages()).toEqual(truth);
  expect(await world.status()).toMatchObject({ cursorLedger: chain.latestLedger, gaps: [] });
  for (const fault of ["division by zero", "after commit", "chain read", "Stellar RPC"]) {
    expect([...errors].join()).toContain(fault);
  }
});
