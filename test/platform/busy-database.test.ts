import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { SECOND } from "../../src/platform/clock.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { startApp } from "../support/app.ts";
import { serverUrl } from "../support/database-server.ts";
import { startReceiver } from "../support/receiver.ts";
import { someWallet } from "../tips/world.ts";

let app, other, alice;
beforeAll(async () => {
  app = await startApp({ METRICS_ENABLED: "true" });
  alice = await app.creator("alice");
  await app.index();
  other = serverUrl ? await openDatabase(app.environment) : { db: app.db, close() {} };
});
afterAll(async () => {
  await other.close();
  await app.close();
});

/** Runs `statement` in a transaction of another process, and returns how to end it. */
async function hold(statement, isolation = "read committed") {
  const tx = await other.db.startTransaction().setIsolationLevel(isolation).execute();
  await statement.execute(tx);
  const release = async () => void (tx.isRolledBack || (await tx.rollback().execute()));
  onTestFinished(release);
  return release;
}

async function waitingForLocks() {
  const { rows } = await sql`
    select from pg_stat_activity
    where datname = current_database() and wait_event_type = 'Lock'`.execute(other.db);
  return rows.length;
}

async function tenSecondsAfter(start, isWaiting = async () => vi.getTimerCount() > 0) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const result = start();
    await expect.poll(isWaiting).toBe(true);
    vi.advanceTimersByTime(10 * SECOND);
    return await result;
  } finally {
    vi.useRealTimers();
  }
}

const setBio = (bio) => app.request("PATCH", "/creators/me", { token: alice.token, body: { bio } });
const busy = { status: 503, body: { error: { code: "DATABASE_BUSY" } } };

describe.runIf(serverUrl)("on a server", () => {
  test("requests that wait for a lock hold up neither readiness, indexing nor deliveries", async () => {
    const receiver = await startReceiver();
    const bruno = await app.creator("bruno");
    await app.expectOk("POST", "/webhooks", { token: bruno.token, body: { url: receiver.url } });
    await app.index();

    const release = await hold(sql`select from creators where slug = 'alice' for no key update`);
    let answered = 0;
    const requests = Array.from({ length: 10 }, () => setBio("New").finally(() => answered++));
    await expect.poll(waitingForLocks).toBeGreaterThanOrEqual(5);

    expect((await app.request("GET", "/health/ready")).status).toBe(200);
    app.splitter.tip({ from: someWallet(), jarId: bruno.jarId, amount: 10n });
    await app.index();
    await app.deliver();
    expect([receiver.requests.length, answered]).toEqual([1, 0]);

    const first = await Promise.race(requests);
    expect(first).toMatchObject({ ...busy, headers: { "retry-after": "5" } });
    await release();
    const statuses = (await Promise.all(requests)).map(({ status }) => status);
    expect(new Set(statuses)).toEqual(new Set([200, 503]));
  });

  test("readiness has a connection of its own", async () => {
    const release = await hold(sql`lock table installation`);
    const jobs = Array.from({ length: 10 }, () => sql`select from installation`.execute(app.db));
    await expect.poll(waitingForLocks).toBe(9);
    expect((await app.request("GET", "/health/ready")).status).toBe(200);
    await release();
    await Promise.all(jobs);
  });

  test("a read that a migration's lock holds up is answered with 503", async () => {
    await hold(sql`lock table creators`);
    const read = () => app.request("GET", "/creators/nobody");
    const answer = await tenSecondsAfter(read, async () => (await waitingForLocks()) === 1);
    expect(answer).toMatchObject(busy);
  });

  test("only requests have a limit on locks and statements", async () => {
    const limits = sql`
      select current_setting('lock_timeout') as lock, current_setting('statement_timeout') as run`;
    const of = async (db) => (await db.transaction().execute((tx) => limits.execute(tx))).rows[0];
    expect(await of(app.engine.requestDb)).toEqual({ lock: "5s", run: "10s" });
    expect(await of(app.db)).toEqual({ lock: "0", run: "0" });
  });

  test("a process keeps within DATABASE_POOL_SIZE", async () => {
    const small = await openDatabase({ ...app.environment, DATABASE_POOL_SIZE: 3 });
    const release = await hold(sql`lock table installation`);
    const reads = [small.requestDb, small.requestDb, small.db, small.db].map((db) =>
      sql`select from installation`.execute(db),
    );
    await expect.poll(waitingForLocks).toBe(2);
    await small.ping();
    expect(await waitingForLocks()).toBe(2);
    await release();
    await Promise.all(reads);
    await small.close();
  });

  test("a snapshot that is held for long shows in the checks and the metrics", async () => {
    const seen = async () => {
      app.clock.advance(2 * SECOND);
      const { body } = await app.request("GET", "/health/status");
      const gauge = app.engine.metrics.getSingleMetric(
        "ledgerbell_oldest_snapshot_age_transactions",
      );
      return [body.checks.database, (await gauge.get()).values[0].value >= 10_000];
    };
    const release = await hold(sql`select from installation`, "repeatable read");
    expect(await seen()).toEqual(["ok", false]);
    await sql`do $$ begin
      for n in 1..10000 loop perform pg_current_xact_id(); commit; end loop;
    end $$`.execute(other.db);
    expect(await seen()).toEqual(["warning", true]);
    await release();
    await expect.poll(seen).toEqual(["ok", false]);
  });
});

test.skipIf(serverUrl)("a request that cannot have the embedded database gets 503", async () => {
  const release = await hold(sql`select`);
  expect(await tenSecondsAfter(() => setBio("Late"))).toMatchObject(busy);
  await release();
  expect((await app.expectOk("GET", "/creators/alice")).creator.bio).toBeNull();
  expect((await setBio("New")).status).toBe(200);
});
