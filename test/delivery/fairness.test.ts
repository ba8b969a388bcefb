import { expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { endLeases } from "../support/drain.ts";
import { startReceiver } from "../support/receiver.ts";
import { answer, deliveryRig, hang, idsOf, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();
const patient = { WEBHOOK_TIMEOUT_MS: "100000" };

/** Answers at /healthy and hangs everywhere else, all on one host. */
const hangUnlessHealthy = ({ path }, response) => path === "/healthy" && response.end();
const at = (receiver, path) => receiver.requests.filter((request) => request.path === path);
const leased = async () => (await rig.deliveries()).filter((row) => row.leasedUntil !== null);

it("serves an endpoint while another on its host hangs with 5,000 queued", async () => {
  const receiver = await startReceiver(hangUnlessHealthy);
  await rig.endpoint(`${receiver.url}/stuck`, "alice");
  await rig.endpoint(`${receiver.url}/healthy`, "bob");
  await rig.publish(5000, "alice");
  rig.worker(patient).run();
  await receiver.waitFor(32);

  const ids = await rig.publish(100, "bob");
  await receiver.waitFor(132);
  expect(idsOf(at(receiver, "/healthy")).sort()).toEqual(ids.sort());
  expect(at(receiver, "/stuck")).toHaveLength(32);
});

it("holds the cap of an endpoint over several workers, and refills its slots one by one", async () => {
  const open = [];
  const receiver = await startReceiver((_request, response) => open.push(response));
  await rig.endpoint(receiver.url);
  await rig.publish(50);
  const workers = [1, 2, 3].map(() =>
    rig.worker({ ...patient, WEBHOOK_ENDPOINT_CONCURRENCY: "4" }),
  );
  await Promise.all(workers.map(({ dispatcher }) => dispatcher.runOnce()));
  expect(await leased()).toHaveLength(4);

  for (const worker of workers) worker.run();
  await receiver.waitFor(4);
  open[0].end();
  await receiver.waitFor(5);
  expect(await leased()).toHaveLength(4);
});

it("keeps slots for others when many endpoints begin to hang at once", async () => {
  const receiver = await startReceiver(hangUnlessHealthy);
  for (let n = 0; n < 10; n++) await rig.endpoint(`${receiver.url}/stuck`, "alice");
  await rig.endpoint(`${receiver.url}/healthy`, "bob");
  await rig.publish(100, "alice");
  rig.worker({ ...patient, WEBHOOK_DELIVERY_CONCURRENCY: "64" }).run();
  await receiver.waitFor(48);

  await rig.publish(5, "bob");
  await expect.poll(() => at(receiver, "/healthy").length).toBe(5);
});

it("gives endpoints that are failing a quarter of the slots between them", async () => {
  const receiver = await startReceiver(answer(500));
  for (let n = 0; n < 30; n++) await rig.endpoint(`${receiver.url}/stuck`, "alice");
  await rig.endpoint(`${receiver.url}/healthy`, "bob");
  const worker = rig.worker({ ...patient, WEBHOOK_DELIVERY_CONCURRENCY: "32" });
  await rig.publish(1, "alice");
  await worker.drain();

  receiver.respond = hangUnlessHealthy;
  await rig.publish(10, "alice");
  await rig.publish(100, "bob");
  worker.run();
  await expect.poll(() => at(receiver, "/healthy").length).toBe(100);
  expect(at(receiver, "/stuck")).toHaveLength(30 + 8);
});

it("sends a new event ahead of the retries of an endpoint that recovered", async () => {
  const receiver = await startReceiver(answer(500));
  await rig.endpoint(receiver.url);
  const worker = rig.worker();
  await rig.publish(60);
  await worker.drain();

  receiver.respond = answer(200);
  rig.clock.advance(2 * MINUTE);
  const [fresh] = await rig.publish();
  await worker.drain();
  expect(idsOf(receiver.requests.slice(60, 62))).toContain(fresh);
  expect(receiver.requests).toHaveLength(121);
});

it("keeps the cap when new events overtake retries that are in flight", async () => {
  const receiver = await startReceiver(answer(500));
  await rig.endpoint(receiver.url);
  const worker = rig.worker({ ...patient, WEBHOOK_ENDPOINT_CONCURRENCY: "2" });
  await rig.publish(4);
  await worker.drain();

  receiver.respond = hang;
  rig.clock.advance(2 * MINUTE);
  await worker.dispatcher.runOnce();
  await rig.publish(4);
  await worker.dispatcher.runOnce();
  expect(await leased()).toHaveLength(2);
});

it("lets endpoints take turns when there are more of them than slots", async () => {
  const receiver = await startReceiver();
  for (let n = 0; n < 12; n++) await rig.endpoint(`${receiver.url}/${n}`);
  await rig.publish(20);
  await rig
    .worker({ WEBHOOK_DELIVERY_CONCURRENCY: "4", WEBHOOK_ENDPOINT_CONCURRENCY: "1" })
    .drain();
  expect(new Set(receiver.requests.slice(0, 12).map(({ path }) => path)).size).toBe(12);
  expect(receiver.requests).toHaveLength(240);
});

it("ignores the late result of a worker whose lease another took over", async () => {
  let late;
  const receiver = await startReceiver((_request, response) => (late = response));
  await rig.endpoint(receiver.url);
  const [id] = await rig.publish();
  const stalled = rig.worker(patient).dispatcher;
  await stalled.runOnce();
  await receiver.waitFor(1);

  receiver.respond = answer(200);
  await endLeases(rig.db);
  await rig.worker().drain();
  late.writeHead(500).end();
  await stalled.finish();

  expect(idsOf(receiver.requests)).toEqual([id, id]);
  expect(await rig.deliveries()).toMatchObject([{ state: "delivered", attempts: 1 }]);
  expect(await rig.attempts()).toMatchObject([{ success: true }]);
});

it("gives an endpoint that recovered its turn while older ones hang with a backlog", async () => {
  const receiver = await startReceiver(answer(500));
  for (let n = 0; n < 4; n++) await rig.endpoint(`${receiver.url}/stuck`, "alice");
  await rig.endpoint(`${receiver.url}/healthy`, "bob");
  const worker = rig.worker({ WEBHOOK_TIMEOUT_MS: "100", WEBHOOK_DELIVERY_CONCURRENCY: "10" });
  await rig.publish(1, "alice");
  await rig.publish(1, "bob");
  await worker.drain();

  receiver.respond = hangUnlessHealthy;
  await rig.publish(50, "alice");
  const [fresh] = await rig.publish(1, "bob");
  for (let runs = 0; runs < 5; runs++) {
    await worker.dispatcher.runOnce();
    await worker.dispatcher.finish();
  }
  expect(idsOf(at(receiver, "/healthy"))).toContain(fresh);
});

it("starts every send of a large claim although none is answered", async () => {
  const receiver = await startReceiver(hang);
  for (let n = 0; n < 25; n++) await rig.endpoint(`${receiver.url}/${n}`);
  await rig.publish(16);
  await rig.worker({ ...patient, WEBHOOK_ENDPOINT_CONCURRENCY: "16" }).dispatcher.runOnce();
  await receiver.waitFor(400);
  expect(receiver.requests).toHaveLength(400);
});

it("starts an endpoint's send without waiting for those of failing ones", async () => {
  const failing = { failingSince: rig.clock() };
  for (let n = 0; n < 50; n++) await rig.endpoint("https://hook.example", "alice", failing);
  await rig.endpoint("https://hook.example", "bob");
  await rig.publish(2, "alice");
  await rig.publish(1, "bob");
  const channel = scriptedChannel(() => ({ kind: "retry" }));
  await rig.worker({}, channel).drain();
  expect(channel.sent).toHaveLength(101);
  expect(channel.sent.findIndex(({ recipient }) => recipient === "bob")).toBeLessThan(100);
});

it("goes on with the next endpoint's turn after handing out the reserved slots", async () => {
  for (const name of ["alice", "bob", "carol"]) {
    await rig.endpoint("https://hook.example", name);
    await rig.publish(40, name);
  }
  let respond;
  const responded = new Promise((resolve) => (respond = resolve));
  const channel = scriptedChannel(() => ({ kind: "delivered" }), { slots: 16 });
  const slow = { ...channel, send: (message) => responded.then(() => channel.send(message)) };
  const { dispatcher } = rig.worker({}, slow);
  await dispatcher.runOnce();
  await dispatcher.runOnce();
  respond();
  await dispatcher.finish();
  expect(channel.sent).toHaveLength(12 + 2);

  await dispatcher.runOnce();
  await dispatcher.finish();
  expect(channel.sent.slice(14).map(({ recipient }) => recipient)).toEqual(Array(12).fill("bob"));
});
