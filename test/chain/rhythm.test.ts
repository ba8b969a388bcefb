import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../src/platform/clock.ts";
import { catchUp, running, useWorlds } from "./world.ts";

const createWorld = useWorlds();

/** From 4.5 to 5.5 s, in no steady order. */
const usual = (count) =>
  Array.from({ length: count }, (_, n) => 4500 + ((n * n * 137 + n * 618) % 1001));

/** A follower on a simulated clock, which passes as much time as it asks to wait. */
async function simulated() {
  const { chain, clock, node, follower } = await createWorld();
  const [job] = follower({ pollIntervalMs: null }).jobs;
  await catchUp(job);
  const now = () => clock().getTime();
  let [pollAt, closedAt] = [now(), now()];
  const calls = () => Object.values(node.calls).reduce((sum, count) => sum + count, 0);

  /** Closes a ledger after each interval, and measures how soon a poll finds it. */
  return async function closeLedgers(intervals) {
    const [startedAt, callsBefore] = [closedAt, calls()];
    const delays = [];
    for (const interval of intervals) {
      closedAt += interval;
      while (pollAt < closedAt) {
        clock.advance(pollAt - now());
        const started = performance.now();
        // The job takes its own run off the wait, and the simulated clock stands meanwhile.
        const wait = (await job.runOnce(running)) + (performance.now() - started);
        pollAt += Math.round(wait);
      }
      clock.advance(closedAt - now());
      chain.closeLedger();
      delays.push(pollAt - closedAt);
    }
    return {
      callsPerMinute: ((calls() - callsBefore) * MINUTE) / (closedAt - startedAt),
      meanDelay: delays.reduce((sum, delay) => sum + delay) / delays.length,
    };
  };
}

describe("polling with no interval set", () => {
  it("finds ledgers of 4.5 to 5.5 s within 200 ms on average, at under 42 calls a minute", async () => {
    const closeLedgers = await simulated();
    await closeLedgers(usual(2));
    const { callsPerMinute, meanDelay } = await closeLedgers(usual(60));
    expect(callsPerMinute).toBeLessThan(42);
    expect(meanDelay).toBeLessThan(200);
  });

  it("keeps up with a network of one ledger a second", async () => {
    const closeLedgers = await simulated();
    await closeLedgers(Array(50).fill(SECOND));
    const { callsPerMinute, meanDelay } = await closeLedgers(Array(20).fill(SECOND));
    expect(callsPerMinute).toBeLessThan(130);
    expect(meanDelay).toBeLessThan(250);
  });

  it("finds a late ledger soon, asks rarely during a stall, and falls back in after it", async () => {
    const closeLedgers = await simulated();
    await closeLedgers(usual(3));
    expect((await closeLedgers([8 * SECOND])).meanDelay).toBeLessThan(600);
    const stall = await closeLedgers([5 * MINUTE]);
    expect(stall.callsPerMinute).toBeLessThan(20);
    expect(stall.meanDelay).toBeLessThanOrEqual(5100);
    await closeLedgers(usual(10));
    const after = await closeLedgers(usual(10));
    expect(after.meanDelay).toBeLessThan(250);
  });
});
