import { sql } from "kysely";
import { expect, it } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { eraseRecipient } from "../../src/delivery/erase.ts";
import { Pruner } from "../../src/delivery/pruner.ts";
import { claimReady, releaseDue } from "../../src/delivery/journal/claim.ts";
import { DAY, HOUR, later } from "../../src/platform/clock.ts";
import { serverUrl } from "../support/database-server.ts";
import { startReceiver } from "../support/receiver.ts";
import { deliveryRig } from "./rig.ts";

const rig = deliveryRig();

/** Events with one delivery each, written in bulk, spread over some endpoint ids. */
async function fill(count: number, state: string, at: Date, endpoints = 10_000) {
  await sql`
    with counter as (
      update event_counter set last_seq = last_seq + ${count} returning last_seq
    ), added as (
      insert into events
      select seq, ${at}, 'test', 'filler', 'filler', seq, '{}'
      from counter, generate_series(last_seq - ${count} + 1, last_seq) seq returning seq
    )
    insert into deliveries (event_seq, endpoint_id, channel, state, queued_at, due_at, settled_at)
    select seq, 100000 + seq % ${endpoints}, 'webhook', ${state}, ${at}, ${at},
      ${state === "waiting" || state === "ready" ? null : at}
    from added`.execute(rig.db);
}

async function rowsRead(tx) {
  const { rows } = await sql`
    select sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_tuples_fetched(oid))::int n
    from pg_class where relname ~ '^(deliveries|events|endpoints)'`.execute(tx);
  return rows[0].n;
}

const count = async (table) =>
  (await sql`select count(*) from ${sql.table(table)}`.execute(rig.db)).rows[0].count;

const claim = (tx) =>
  claimReady(tx, {
    channel: "webhook",
    leaseMs: HOUR,
    afterEndpoint: 0,
    slots: 500,
    failingSlots: 100,
    usualCap: 16,
    failingCap: 2,
    caps: {},
    retriesFirst: false,
  });

it("reads only the head of the line, when the planner knows that it is all one endpoint's", async () => {
  await fill(20_000, "ready", rig.clock(), 1);
  await sql`analyze deliveries, events`.execute(rig.db);

  await rig.db.transaction().execute(async (tx) => {
    const before = await rowsRead(tx);
    expect(await claim(tx)).toHaveLength(16);
    expect((await rowsRead(tx)) - before).toBeLessThan(200);
  });
});

it("ends a delivery whose event is gone, and sends the rest of its endpoint's", async () => {
  const receiver = await startReceiver();
  await rig.endpoint(receiver.url);
  const [gone] = await rig.publish(3);
  await rig.db.deleteFrom("events").where("id", "=", gone).execute();
  await rig.worker().drain();

  expect(receiver.requests).toHaveLength(2);
  expect(await rig.deliveries()).toMatchObject([
    { state: "failed", reason: "skipped" },
    { state: "delivered", reason: null },
    { state: "delivered", reason: null },
  ]);
});

it("reads about as many rows as are due, with 200,000 waiting for later", async () => {
  await fill(200_000, "waiting", later(rig.clock(), HOUR));
  await fill(10, "waiting", rig.clock());

  await rig.db.transaction().execute(async (tx) => {
    const before = await rowsRead(tx);
    await releaseDue(tx, rig.clock(), 5000);
    expect(await claim(tx)).toHaveLength(10);
    const read = (await rowsRead(tx)) - before;
    expect(read).toBeGreaterThan(10);
    expect(read).toBeLessThan(200);
  });
});

it.runIf(serverUrl)("numbers events in the order of their commits", async () => {
  const visible = () => rig.db.selectFrom("events").select("id").orderBy("seq").execute();
  const first = await rig.db.startTransaction().execute();
  const [slow] = await rig.publish(1, "alice", first);
  const second = rig.publish(1, "bob");
  await expect
    .poll(async () => {
      const waiting = sql`
        select from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock'`;
      return (await waiting.execute(rig.db)).rows.length;
    })
    .toBe(1);
  expect(await visible()).toEqual([]);

  await first.commit().execute();
  const [quick] = await second;
  expect(await visible()).toEqual([{ id: slow }, { id: quick }]);
});

it("prunes history in bounded batches while delivering, and never pending work", async () => {
  const history = serverUrl ? 250_000 : 20_000;
  const longAgo = later(rig.clock(), -100 * DAY);
  await fill(3, "waiting", longAgo);
  await sql`update deliveries set due_at = ${later(rig.clock(), DAY)}`.execute(rig.db);
  await fill(history, "delivered", longAgo);
  await fill(5, "failed", longAgo);
  await fill(7, "failed", later(rig.clock(), -60 * DAY));
  await fill(11, "delivered", later(rig.clock(), -60 * DAY));

  const receiver = await startReceiver();
  await rig.endpoint(receiver.url);
  rig.worker().run();
  const pruner = new Pruner({ db: rig.db, clock: rig.clock, settings: readSettings({}) });
  const before = await count("deliveries");
  await pruner.runOnce();
  expect(before - (await count("deliveries"))).toBe(2000 + 5);

  let sent = 0;
  while (sent < 1000 && (await pruner.runOnce()) < HOUR) sent += (await rig.publish()).length;
  await receiver.waitFor(sent);
  expect(await count("deliveries")).toBe(3 + 7 + sent);
  expect(await count("events")).toBe(3 + 7 + 11 + sent);
});

it("prunes successful attempts after 30 days, and failed ones after 90", async () => {
  const attempt = (success, days) => ({
    endpointId: 1,
    number: days,
    durationMs: 1,
    success,
    attemptedAt: later(rig.clock(), -days * DAY),
  });
  const attempts = [attempt(true, 29), attempt(true, 31), attempt(false, 89), attempt(false, 91)];
  await rig.db.insertInto("attempts").values(attempts).execute();
  await new Pruner({ db: rig.db, clock: rig.clock, settings: readSettings({}) }).runOnce();
  expect((await rig.attempts()).map(({ number }) => number)).toEqual([29, 89]);
});

it.runIf(serverUrl)(
  "erases a recipient without waiting for a delivery that is being settled",
  async () => {
    await rig.endpoint((await startReceiver()).url);
    await rig.publish(3);
    await rig.db.transaction().execute(async (settling) => {
      await sql`select from deliveries limit 1 for update`.execute(settling);
      await eraseRecipient(rig.db, { product: "test", recipient: "alice" });
    });
    const events = await rig.db.selectFrom("events").select(["recipient", "payload"]).execute();
    expect(events).toEqual([{ recipient: "", payload: "{}" }]);
    await rig.worker().drain();
    expect(await rig.deliveries()).toMatchObject([{ state: "failed", reason: "skipped" }]);
  },
);
