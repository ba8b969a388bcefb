import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { deliveryRig, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();
const adaptive = { slotsPerEndpoint: undefined };

/** A channel whose responses take `delayMs`, which may depend on how many requests are open. */
function slowChannel(delayMs: (open: number) => number, more = {}) {
  const channel = scriptedChannel(() => undefined, {
    ...adaptive,
    open: 0,
    /** How many were open as each request came. */
    levels: [],
    async send() {
      channel.levels.push(++channel.open);
      await sleep(delayMs(channel.open));
      channel.open -= 1;
      return { verdict: { kind: "delivered" }, statusCode: 200, response: "" };
    },
    ...more,
  });
  return channel;
}

/** Five endpoints with 32 each: more than start at once, so that some wait in the process. */
async function crowd() {
  for (let n = 0; n < 5; n++) await rig.endpoint("https://hook.example");
  await rig.publish(32);
  return { claimed: 160, started: 128 + 1 };
}

it("sends more at once to an endpoint that keeps up, and fewer once it does not", async () => {
  await rig.endpoint("https://hook.example");
  await rig.publish(6000);
  let isOverloaded = false;
  const channel = slowChannel((open) => (isOverloaded ? 100 + 3 * open : 100));
  rig.worker({}, channel).run();
  await expect.poll(() => channel.open, { timeout: 20_000, interval: 5 }).toBeGreaterThan(100);

  isOverloaded = true;
  const since = channel.levels.length;
  const latest = () => Math.max(...channel.levels.slice(since).slice(-100));
  await expect.poll(() => channel.levels.length - since, { timeout: 20_000 }).toBeGreaterThan(100);
  await expect.poll(latest, { timeout: 20_000 }).toBeLessThan(70);
  expect(channel.levels.length).toBeLessThan(5000);
});

it("keeps to the cap that the operator has set", async () => {
  await rig.endpoint("https://hook.example");
  await rig.publish(200);
  const channel = slowChannel(() => 10, { slotsPerEndpoint: 8 });
  rig.worker({}, channel).run();
  await expect.poll(() => channel.levels.length, { timeout: 20_000 }).toBe(200);
  expect(Math.max(...channel.levels)).toBe(8);
});

it("starts a backlog of many endpoints on a few connections each", async () => {
  for (let n = 0; n < 50; n++) await rig.endpoint("https://hook.example");
  await rig.publish(32);
  const channel = slowChannel(() => 50);
  rig.worker({}, channel).run();
  await expect.poll(() => channel.levels.length, { timeout: 20_000 }).toBeGreaterThan(400);
  expect(Math.max(...channel.levels.slice(0, 400))).toBeLessThan(300);
});

it.each([
  ["throttled", "rate_limited"],
  ["blocked", "provider"],
  ["slow-down", "rate_limited"],
  ["gone", "paused"],
])(
  "starts no more of a claim after the verdict %s, and spends no attempt",
  async (kind, reason) => {
    const { claimed, started } = await crowd();
    const channel = scriptedChannel(() => ({ kind, afterMs: MINUTE }), adaptive);
    await rig.worker({}, channel).drain();
    expect(channel.sent).toHaveLength(started);
    const unsent = (await rig.deliveries()).filter(({ attempts }) => attempts === 0);
    const isSpared = kind === "throttled" || kind === "blocked";
    expect(unsent).toMatchObject(
      Array(isSpared ? claimed : claimed - started).fill({ state: "waiting", reason }),
    );
  },
);

it("hands back the sends that a stall has left with too little of their lease", async () => {
  const { claimed, started } = await crowd();
  const stalling = scriptedChannel(() => {
    if (stalling.sent.length === started) rig.clock.advance(MINUTE / 3);
    return { kind: "delivered" };
  }, adaptive);
  const { dispatcher } = rig.worker({}, stalling);
  await dispatcher.runOnce();
  await dispatcher.finish();
  expect(stalling.sent).toHaveLength(started);

  const other = scriptedChannel(() => ({ kind: "delivered" }));
  await rig.worker({}, other).drain();
  expect(other.sent).toHaveLength(claimed - started);
  expect(await rig.attempts()).toHaveLength(claimed);
});
