import { Webhook } from "standardwebhooks";
import { describe, expect, it } from "vitest";
import { measureQueue } from "../../src/delivery/admin/queue.ts";
import { judgeChannel } from "../../src/delivery/channel-check.ts";
import { pauseEndpoint, resumeEndpoint } from "../../src/delivery/endpoints/endpoints.ts";
import { publish } from "../../src/delivery/events.ts";
import { releaseDue } from "../../src/delivery/journal/claim.ts";
import { requeue, skipFirst } from "../../src/delivery/journal/requeue.ts";
import { MINUTE } from "../../src/platform/clock.ts";
import { endLeases } from "../support/drain.ts";
import { startReceiver } from "../support/receiver.ts";
import { answer, deliveryRig, hang, idsOf, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();
const membersOf = (requests) =>
  requests.map(({ body }) => JSON.parse(body).events.map(({ id }) => id));

describe("an ordered endpoint", () => {
  /** Three events, of which the first has failed once. */
  async function heldUp(settings = {}) {
    const receiver = await startReceiver(answer(500));
    const endpoint = await rig.endpoint(receiver.url, "alice", { ordered: true });
    const ids = await rig.publish(3);
    const worker = rig.worker(settings);
    await worker.drain();
    await worker.dispatcher.runOnce();
    await worker.dispatcher.finish();
    return { receiver, endpoint, ids, worker };
  }

  it.each([null, 7])(
    "gets one request at a time from many workers (batch %s)",
    async (batchSize) => {
      let [open, mostOpen] = [0, 0];
      const receiver = await startReceiver((_request, response) => {
        mostOpen = Math.max(mostOpen, ++open);
        setTimeout(() => ((open -= 1), response.end()), 2);
      });
      await rig.endpoint(receiver.url, "alice", { ordered: true, batchSize });
      const ids = await rig.publish(40);
      await Promise.all([1, 2, 3].map(() => rig.worker().drain()));
      expect(batchSize ? membersOf(receiver.requests).flat() : idsOf(receiver.requests)).toEqual(
        ids,
      );
      expect(mostOpen).toBe(1);
    },
  );

  it("holds the rest behind a failure until it succeeds", async () => {
    const { receiver, ids, worker } = await heldUp();
    expect(idsOf(receiver.requests)).toEqual([ids[0]]);
    receiver.respond = answer(200);
    rig.clock.advance(2 * MINUTE);
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual([ids[0], ...ids]);
  });

  it("shows what it holds as waiting, not as late", async () => {
    await heldUp({ DELIVERY_RETRY_SCHEDULE: "1h" });
    rig.clock.advance(30 * MINUTE);
    const { channels } = await measureQueue(rig.db, rig.clock());
    expect(channels[0]).toMatchObject({ ready: 0, waiting: 3, oldestDueAt: null });
    expect(await judgeChannel("webhook", rig)).toMatchObject([{ level: "warning" }]);
  });

  it("goes on to the next once the first is given up", async () => {
    const { receiver, ids, worker } = await heldUp({ DELIVERY_RETRY_SCHEDULE: "1m" });
    rig.clock.advance(2 * MINUTE);
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual([ids[0], ids[0], ids[1]]);
  });

  it("goes on when its owner skips the first, which can be resent", async () => {
    const { receiver, endpoint, ids, worker } = await heldUp();
    receiver.respond = answer(200);
    expect(await skipFirst(rig, endpoint.id)).toBe(1);
    expect(await skipFirst(rig, endpoint.id)).toBe(0);
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual(ids);

    await requeue(rig, { reason: "skipped" }, { role: "owner", name: "alice" });
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual([...ids, ids[0]]);
  });

  it("keeps the order over a pause", async () => {
    const receiver = await startReceiver();
    const { id } = await rig.endpoint(receiver.url, "alice", { ordered: true });
    await pauseEndpoint(rig.db, id, rig.clock());
    const ids = await rig.publish(4);
    const worker = rig.worker();
    await worker.drain();
    await resumeEndpoint(rig.db, id, rig.clock());
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual(ids);
  });
});

describe("an endpoint with a batch size", () => {
  it("gets what is there in signed batches, without waiting to fill one", async () => {
    const receiver = await startReceiver();
    const { secret } = await rig.endpoint(receiver.url, "alice", { batchSize: 1000 });
    const worker = rig.worker();
    const [single] = await rig.publish();
    await worker.drain();
    const ids = await rig.publish(1200);
    await worker.drain();

    const batches = membersOf(receiver.requests).toSorted((a, b) => b.length - a.length);
    expect(batches).toEqual([ids.slice(0, 1000), ids.slice(1000), [single]]);
    const { body, headers } = receiver.requests[1];
    const sentAt = new Date(headers["webhook-timestamp"] * 1000);
    expect(headers["webhook-signature"]).toBe(
      new Webhook(secret).sign(headers["webhook-id"], sentAt, body),
    );
    expect(new Set(idsOf(receiver.requests)).size).toBe(3);
    expect((await rig.attempts()).map(({ batchSize }) => batchSize).sort()).toEqual([
      1000,
      200,
      null,
    ]);
    expect(await rig.deliveries()).toMatchObject(
      Array(1201).fill({ state: "delivered", attempts: 1 }),
    );
  });

  it.each([false, true])(
    "gets a retry with the same id and members (ordered %s)",
    async (ordered) => {
      const receiver = await startReceiver(answer(500));
      await rig.endpoint(receiver.url, "alice", { batchSize: 10, ordered });
      const worker = rig.worker();
      const failed = await rig.publish(3);
      await worker.drain();

      receiver.respond = answer(200);
      const newer = await rig.publish(4);
      rig.clock.advance(2 * MINUTE);
      await worker.drain();
      const [first, ...later] = receiver.requests;
      expect(membersOf(later)).toEqual(
        ordered ? [failed, newer] : expect.arrayContaining([failed, newer]),
      );
      expect(later.filter(({ body }) => body === first.body)).toMatchObject([
        { headers: { "webhook-id": first.headers["webhook-id"] } },
      ]);
    },
  );

  it("gets the whole batch again when one member becomes ready first", async () => {
    const receiver = await startReceiver(answer(500));
    await rig.endpoint(receiver.url, "alice", { batchSize: 10 });
    const ids = await rig.publish(3);
    const worker = rig.worker();
    await worker.drain();
    expect(await releaseDue(rig.db, new Date(8e12), 1)).toBe(1);
    await worker.drain();
    expect(membersOf(receiver.requests)).toEqual([ids, ids]);
  });

  it("gets the same batch again after a crash in flight", async () => {
    const receiver = await startReceiver(hang);
    await rig.endpoint(receiver.url, "alice", { batchSize: 10, ordered: true });
    const cutOff = await rig.publish(3);
    await rig.worker().dispatcher.runOnce();
    await receiver.waitFor(1);

    receiver.respond = answer(200);
    const newer = await rig.publish(2);
    await endLeases(rig.db);
    await rig.worker().drain();
    expect(membersOf(receiver.requests)).toEqual([cutOff, cutOff, newer]);
    expect(idsOf(receiver.requests)[1]).toBe(idsOf(receiver.requests)[0]);
  });

  it("has a whole batch skipped", async () => {
    const receiver = await startReceiver(answer(500));
    const { id } = await rig.endpoint(receiver.url, "alice", { batchSize: 3, ordered: true });
    const ids = await rig.publish(5);
    const worker = rig.worker();
    await worker.drain();
    expect(await skipFirst(rig, id)).toBe(3);
    await worker.drain();
    expect(membersOf(receiver.requests)).toEqual([ids.slice(0, 3), ids.slice(3)]);
  });

  it("spends no attempt on our own shortage", async () => {
    await rig.endpoint("https://hook.example", "alice", { batchSize: 3, ordered: true });
    await rig.publish(3);
    await rig
      .worker(
        {},
        scriptedChannel(() => ({ kind: "throttled", afterMs: MINUTE })),
      )
      .drain();
    expect(await rig.deliveries()).toMatchObject(Array(3).fill({ state: "waiting", attempts: 0 }));
    expect(await rig.notices()).toEqual([]);
  });
});

it("sends a webhook the events of another product under its owner's wallet, but no inbox", async () => {
  await rig.endpoint("https://hook.example", "alice", { wallet: "GALICE" });
  await rig.endpoint("alice@mail.example", "GALICE", { channel: "email" });
  const event = { id: "1", type: "thing.happened", recipient: "GALICE", payload: "{}" };
  await rig.db.transaction().execute((tx) => publish(tx, "other", [event], rig.clock()));
  expect(await rig.deliveries()).toMatchObject([{ channel: "webhook" }]);

  const channel = scriptedChannel(() => ({ kind: "delivered" }));
  await rig.worker({}, channel).drain();
  expect(channel.sent).toMatchObject([{ product: "other", recipient: "GALICE" }]);
});
