import { sql } from "kysely";
import { Registry } from "prom-client";
import { afterAll, beforeAll, beforeEach, onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { webhookChannel } from "../../src/delivery/channels/webhook/channel.ts";
import { generateSecret } from "../../src/delivery/channels/webhook/signature.ts";
import { Sender } from "../../src/delivery/sender.ts";
import { Dispatcher } from "../../src/delivery/dispatcher.ts";
import { createEndpoint } from "../../src/delivery/endpoints/endpoints.ts";
import { publish } from "../../src/delivery/events.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { startLoop } from "../../src/platform/loop.ts";
import { Vault } from "../../src/platform/secrets/vault.ts";
import { movableClock } from "../support/clock.ts";
import { freshStorage } from "../support/database.ts";
import { drain } from "../support/drain.ts";
import { memoryLog } from "../support/log.ts";

/** The delivery engine with no product on it. The file shares one database, emptied for each test. */
export function deliveryRig() {
  const clock = movableClock();
  const vault = new Vault("07".repeat(32));
  let database;
  let published = 0;

  beforeAll(async () => {
    database = await openDatabase(await freshStorage());
  });
  beforeEach(async () => {
    await sql`truncate events, endpoints, deliveries, attempts`.execute(database.db);
  });
  afterAll(() => database.close());

  return {
    clock,
    vault,
    get db() {
      return database.db;
    },

    async endpoint(url: string, recipient = "alice", more = {}) {
      const secret = generateSecret();
      const endpoint = await createEndpoint(
        database.db,
        {
          product: "test",
          recipient,
          channel: "webhook",
          address: vault.seal(url),
          secret: vault.seal(secret),
          eventTypes: ["thing.happened"],
          ...more,
        },
        { most: Infinity, now: clock() },
      );
      return { ...endpoint, secret };
    },

    /** Publishes `count` events in one commit, and answers their ids. */
    async publish(count = 1, recipient = "alice", db = database.db) {
      const events = Array.from({ length: count }, () => {
        const id = `event-${++published}`;
        return { id, type: "thing.happened", recipient, payload: JSON.stringify({ id }) };
      });
      if (db.isTransaction) await publish(db, "test", events, clock());
      else await db.transaction().execute((tx) => publish(tx, "test", events, clock()));
      return events.map(({ id }) => id);
    },

    /** A worker. `run` starts its loop, with no listener: only polling finds new work. */
    worker(overrides = {}, otherChannel?, ownClock = clock) {
      const settings = readSettings({ WEBHOOK_ALLOW_PRIVATE_HOSTS: "true", ...overrides });
      const { log } = memoryLog();
      const channel = otherChannel ?? webhookChannel(settings, {});
      const sender = new Sender({ vault, clock, log, metrics: new Registry() });
      const retrySchedule = () => settings.DELIVERY_RETRY_SCHEDULE;
      const dispatcher = new Dispatcher({
        db: database.db,
        clock: ownClock,
        log,
        sender,
        channel,
        retrySchedule,
      });
      let loop;
      onTestFinished(async () => {
        await Promise.all([loop?.stop(), channel.close()]);
      });
      return {
        dispatcher,
        run: () => void (loop = startLoop(dispatcher, log)),
        drain: () => drain(database.db, clock, [dispatcher]),
      };
    },

    deliveries: () =>
      database.db.selectFrom("deliveries").selectAll().orderBy("eventSeq").execute(),
    attempts: () => database.db.selectFrom("attempts").selectAll().orderBy("id").execute(),
    notices: () =>
      database.db.selectFrom("events").selectAll().where("type", "like", "endpoint.%").execute(),
  };
}

/** A channel that answers at once with the verdict of `script`, and lists what it was given. */
export function scriptedChannel(script, more = {}) {
  const sent = [];
  return {
    name: "webhook",
    slots: 2048,
    slotsPerEndpoint: 100,
    timeoutMs: 1000,
    sent,
    async send(message) {
      sent.push(message);
      return { verdict: script(), statusCode: null, response: "As scripted." };
    },
    close: async () => undefined,
    ...more,
  };
}

export const answer =
  (status: number, headers = {}, body = "") =>
  (_request, response) =>
    response.writeHead(status, headers).end(body);

export const hang = () => undefined;

export const idsOf = (requests) => requests.map(({ headers }) => headers["webhook-id"]);
