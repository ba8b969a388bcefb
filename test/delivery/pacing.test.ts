import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { Pacer } from "../../src/delivery/pacer.ts";
import { MINUTE } from "../../src/platform/clock.ts";
import { deliveryRig, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();
const BURST = 64;

it.each([
  ["throttled", "rate_limited"],
  ["blocked", "provider"],
  ["slow-down", "rate_limited"],
  ["gone", "paused"],
])(
  "starts no more of a claim after the verdict %s, and spends no attempt",
  async (kind, reason) => {
    await rig.endpoint("https://hook.example");
    await rig.publish(100);
    const channel = scriptedChannel(() => ({ kind, afterMs: MINUTE }));
    await rig.worker({}, channel).drain();
    expect(channel.sent).toHaveLength(BURST);
    expect((await rig.deliveries()).slice(BURST)).toMatchObject(
      Array(100 - BURST).fill({ state: "waiting", reason, attempts: 0 }),
    );
  },
);

it("hands back the sends that a stall has left with too little of their lease", async () => {
  await rig.endpoint("https://hook.example");
  const ids = await rig.publish(100);
  const stalling = scriptedChannel(() => {
    if (stalling.sent.length === BURST) rig.clock.advance(MINUTE / 3);
    return { kind: "delivered" };
  });
  const { dispatcher } = rig.worker({}, stalling);
  await dispatcher.runOnce();
  await dispatcher.finish();
  expect(stalling.sent).toHaveLength(BURST);

  const other = scriptedChannel(() => ({ kind: "delivered" }));
  await rig.worker({}, other).drain();
  expect([...stalling.sent, ...other.sent].map(({ eventId }) => eventId).sort()).toEqual(
    ids.sort(),
  );
  expect(await rig.attempts()).toHaveLength(100);
});

it("holds no send back for those that have long been unanswered", async () => {
  let started = 0;
  const pacer = new Pacer((burst) => burst.map(() => new Promise<void>(() => (started += 1))));
  for (let n = 0; n < 4 * BURST; n++) pacer.add(n);
  await expect.poll(() => started).toBe(4 * BURST);
  await sleep(20);

  pacer.add("fresh");
  await nextTurn();
  expect(started).toBe(4 * BURST + 1);
});
