import { sql } from "kysely";
import { expect, it } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { DigestSender } from "../../src/delivery/digests/digest-sender.ts";
import { publish } from "../../src/delivery/events.ts";
import { Pruner } from "../../src/delivery/pruner.ts";
import { DAY, later, MINUTE, SECOND } from "../../src/platform/clock.ts";
import { serverUrl } from "../support/database-server.ts";
import { startReceiver } from "../support/receiver.ts";
import { answer, deliveryRig, hang, idsOf, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();
const countIn = async (state) =>
  (await rig.deliveries()).filter((row) => row.state === state).length;

it.runIf(serverUrl)("goes on delivering while a failure cannot be recorded", async () => {
  const [failing, healthy] = [await startReceiver(answer(500)), await startReceiver()];
  await rig.endpoint(failing.url, "alice");
  await rig.endpoint(healthy.url, "bob");
  await rig.publish(1, "alice");
  await rig.publish(40, "bob");
  await rig.db.transaction().execute(async (page) => {
    await sql`select from event_counter for update`.execute(page);
    rig.worker({ WEBHOOK_ENDPOINT_CONCURRENCY: "2" }).run();
    await expect.poll(() => countIn("delivered"), { timeout: 4000 }).toBe(40);
    expect(await countIn("waiting")).toBe(0);
  });
  await expect.poll(() => countIn("waiting")).toBe(1);
  expect(failing.requests).toHaveLength(1);
});

it.each(["1", "2"])("retries beside a stream of new events, with a cap of %s", async (cap) => {
  const receiver = await startReceiver(answer(500));
  await rig.endpoint(receiver.url);
  const worker = rig.worker({ WEBHOOK_ENDPOINT_CONCURRENCY: cap });
  const [retried] = await rig.publish();
  await worker.drain();

  receiver.respond = answer(200);
  rig.clock.advance(2 * MINUTE);
  await rig.publish(30);
  await worker.drain();
  expect(idsOf(receiver.requests.slice(1, 3))).toContain(retried);
});

it("leaves a lease alone although its own clock is ahead of the holder's", async () => {
  const receiver = await startReceiver(hang);
  await rig.endpoint(receiver.url);
  await rig.publish();
  await rig.worker().dispatcher.runOnce();
  await receiver.waitFor(1);

  const channel = scriptedChannel(() => ({ kind: "delivered" }));
  const { dispatcher } = rig.worker({}, channel, () => later(rig.clock(), 50 * SECOND));
  await dispatcher.runOnce();
  await dispatcher.finish();
  expect(channel.sent).toEqual([]);
});

it("gives up a result that the database refuses, and records the others", async () => {
  await rig.endpoint("https://hook.example");
  const ids = await rig.publish(8);
  const outcomes = {
    [ids[2]]: { verdict: { kind: "retry" }, statusCode: 500, response: "a\u0000b" },
    [ids[5]]: { verdict: { kind: "delivered" }, statusCode: 99_999, response: "" },
  };
  const delivered = { verdict: { kind: "delivered" }, statusCode: 200, response: "" };
  const send = async ({ eventId }) => outcomes[eventId] ?? delivered;
  await rig.worker({}, scriptedChannel(undefined, { send })).drain();

  expect(await countIn("delivered")).toBe(7);
  expect((await rig.deliveries())[2]).toMatchObject({
    state: "failed",
    reason: "permanent_error",
    lastError: "The response could not be recorded.",
  });
});

it("gathers every digest although a held payload has a NUL or half a character", async () => {
  const messages = { alice: "a\u0000b", bob: "\ud800", carol: "hello" };
  for (const [recipient, message] of Object.entries(messages)) {
    await rig.endpoint(`${recipient}@mail.example`, recipient, { channel: "email" });
    const payload = JSON.stringify({ message, amountRaw: "5" });
    const event = { id: recipient, type: "thing.happened", recipient, payload };
    await rig.db.transaction().execute((tx) => publish(tx, "test", [event], rig.clock()));
  }
  await sql`update deliveries set state = 'held'`.execute(rig.db);
  await new DigestSender({ db: rig.db, clock: rig.clock }).runOnce();

  const digests = await rig.db
    .selectFrom("events")
    .selectAll()
    .where("type", "=", "digest")
    .execute();
  const said = digests.map((row) => [row.recipient, JSON.parse(row.payload).latest[0].message]);
  expect(Object.fromEntries(said)).toEqual(messages);
});

it("keeps the record of a requeue for as long as a failure", async () => {
  const requeues = [89, 91].map((days) => ({
    requeuedAt: later(rig.clock(), -days * DAY),
    role: "operator",
    name: `${days} days ago`,
    deliveryIds: ["1-1"],
  }));
  await rig.db.insertInto("requeues").values(requeues).execute();
  await new Pruner({ db: rig.db, clock: rig.clock, settings: readSettings({}) }).runOnce();
  expect(await rig.db.selectFrom("requeues").select("name").execute()).toEqual([
    { name: "89 days ago" },
  ]);
});
