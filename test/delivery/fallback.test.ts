import { expect, it } from "vitest";
import { absentChannel } from "../../src/delivery/channels/absent.ts";
import { DigestSender } from "../../src/delivery/digests/digest-sender.ts";
import { pauseEndpoint } from "../../src/delivery/endpoints/endpoints.ts";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { deliveryRig, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();

/** Each destination answers with the status in its path. `calls` lists the paths that were sent to. */
async function destinations(primaries: string[], fallbacks: string[]) {
  const receiver = await startReceiver(({ path }, response) =>
    response.writeHead(Number(path.slice(-3))).end(),
  );
  const endpoints = [];
  // Fallbacks come first, so that their lower ids cannot be what orders them after the primaries.
  for (const path of [...fallbacks, ...primaries]) {
    endpoints.push(
      await rig.endpoint(`${receiver.url}/${path}`, "alice", {
        fallback: fallbacks.includes(path),
      }),
    );
  }
  return { endpoints, calls: () => receiver.requests.map(({ path }) => path.slice(1)) };
}

it("runs no fallback while one primary succeeds", async () => {
  const { calls } = await destinations(["a500", "b200"], ["c200"]);
  await rig.publish();
  await rig.worker().drain();
  expect(calls().toSorted()).toEqual(["a500", "b200"]);
});

it("runs fallbacks in order until one succeeds, and goes on retrying the primaries", async () => {
  const { calls } = await destinations(["a500", "b503"], ["c500", "d200", "e200"]);
  await rig.publish();
  const worker = rig.worker();
  await worker.drain();
  expect(calls().slice(2)).toEqual(["c500", "d200"]);
  rig.clock.advance(2 * MINUTE);
  await worker.drain();
  expect(calls().slice(4).toSorted()).toEqual(["a500", "b503", "c500"]);
});

it("starts with the first fallback when there is no primary", async () => {
  const { calls } = await destinations([], ["a200", "b200"]);
  await rig.publish();
  await rig.worker().drain();
  expect(calls()).toEqual(["a200"]);
});

it("falls back from a paused primary", async () => {
  const { calls, endpoints } = await destinations(["a200"], ["b200"]);
  await pauseEndpoint(rig.db, endpoints[1].id, rig.clock());
  await rig.publish();
  await rig.worker().drain();
  expect(calls()).toEqual(["b200"]);
});

it("falls back once for each event when two channels fail side by side", async () => {
  const { calls } = await destinations(["a500"], ["b200"]);
  await rig.endpoint("alice@mail.example", "alice", { channel: "email" });
  await rig.publish(30);
  const workers = [rig.worker(), rig.worker({}, absentChannel("email"))];
  for (const worker of workers) worker.run();
  await expect.poll(() => calls().filter((path) => path === "b200").length).toBe(30);
  const mails = (await rig.deliveries()).filter(({ channel }) => channel === "email");
  expect(mails.map(({ reason }) => reason)).toEqual(Array(30).fill("no_adapter"));
});

it.each([
  ["retry", ["b200", "b200"]],
  ["delivered", []],
])("falls back for each event of a digest only if that fails: %s", async (kind, expected) => {
  const { calls } = await destinations([], ["b200"]);
  await rig.endpoint("alice@mail.example", "alice", { channel: "email" });
  await rig.publish(2);
  await rig.db.updateTable("deliveries").set({ state: "held" }).execute();
  await new DigestSender(rig).runOnce();

  const mail = rig.worker(
    {},
    scriptedChannel(() => ({ kind }), { name: "email" }),
  );
  for (let attempt = 0; attempt < 2; attempt++) {
    await mail.dispatcher.runOnce();
    await mail.dispatcher.finish();
    await rig.worker().drain();
    rig.clock.advance(DAY);
  }
  expect(calls()).toEqual(expected);
});
