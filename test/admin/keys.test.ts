import { readFile } from "node:fs/promises";
import { sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { rotationShape } from "../../src/app/admin/key-rotation.ts";
import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { callAdmin } from "../../src/cli/admin/client.ts";
import { replaceSecret } from "../../src/delivery/endpoints/endpoints.ts";
import { keyCheckOf } from "../../src/platform/database/installation.ts";
import { keyFile, replaceGeneratedKey } from "../../src/platform/secrets/keys.ts";
import { Vault } from "../../src/platform/secrets/vault.ts";
import { apiClient } from "../support/api-client.ts";
import { startWorld } from "../support/app.ts";
import { serverUrl } from "../support/database-server.ts";
import { drain } from "../support/drain.ts";
import { memoryLog } from "../support/log.ts";
import { startReceiver } from "../support/receiver.ts";
import { ADMIN_TOKEN, announce } from "./world.ts";

const [OLD, NEW] = ["ab".repeat(32), "cd".repeat(32)];

/** One database, and a service on it that can be restarted with other keys. */
async function installation() {
  const { environment, clock, rpc } = await startWorld();
  let running;
  const stop = async () => {
    await running?.close();
    running = undefined;
  };
  onTestFinished(() => Promise.all([stop(), rpc.close()]));
  const settingsWith = (ENCRYPTION_KEY?, ENCRYPTION_KEY_PREVIOUS?) =>
    readSettings({ ...environment, ADMIN_TOKEN, ENCRYPTION_KEY, ENCRYPTION_KEY_PREVIOUS });

  async function restart(...keys) {
    await stop();
    const app = await createApp({ settings: settingsWith(...keys), clock, log: memoryLog().log });
    running = app;
    const client = apiClient(async ({ path: url, body: payload, ...request }) => {
      const { statusCode, headers, body } = await app.server.inject({ ...request, url, payload });
      return { status: statusCode, headers, text: body };
    });
    const { db, vault } = app.engine;
    const dispatchers = app.jobs.filter(({ name }) => name.includes("dispatcher"));
    const admin = async (method, path, body?) =>
      (await client.request(method, `/api/admin${path}`, { token: ADMIN_TOKEN, body, root: true }))
        .body;
    return { ...client, db, vault, clock, admin, deliver: () => drain(db, clock, dispatchers) };
  }

  const rotateFromCommand = (body, ...keys) =>
    callAdmin(settingsWith(...keys), { method: "POST", path: "/keys/rotate", body }, rotationShape);
  return { restart, stop, settingsWith, rotateFromCommand };
}

const urlsOf = async (app, creator) =>
  (await app.expectOk("GET", "/webhooks", creator)).webhooks.map(({ url }) => url);

it("re-encrypts in batches, keeps changes made meanwhile, and reports the unreadable", async () => {
  const { restart } = await installation();
  let app = await restart(OLD);
  await app.addWebhook(await app.signIn(), "https://hooks.example/");
  await sql`
    insert into endpoints
      (public_id, product, recipient, channel, address, secret, event_types, created_at, updated_at)
    select n, product, n, channel, address, secret, event_types, created_at, updated_at
    from endpoints, generate_series(2, 1200) n`.execute(app.db);
  await sql`update endpoints set address = 'v1:damaged' where id = 700`.execute(app.db);
  const expectingNew = { keyCheck: keyCheckOf(new Vault(NEW)) };
  expect((await app.admin("POST", "/keys/rotate", expectingNew)).error.code).toBe("KEY_NOT_IN_USE");

  app = await restart(NEW, OLD);
  let rotated = false;
  const rotation = app.admin("POST", "/keys/rotate", expectingNew).finally(() => (rotated = true));
  let changed = 0;
  while (!rotated && changed < 1200) {
    await replaceSecret(app.db, ++changed, app.vault.seal("changed"), app.clock());
    await new Promise(setImmediate);
  }
  expect((await rotation).columns).toMatchObject([
    { column: "endpoints.address", resealed: 1199, unreadable: 1, unreadableRows: ["700"] },
    { column: "endpoints.secret", values: 1200, unreadable: 0 },
    { column: "endpoints.previousSecret", values: 0 },
    { column: "endpoints.headers", values: 0 },
  ]);

  app = await restart(NEW);
  const rows = await app.db.selectFrom("endpoints").selectAll().orderBy("id").execute();
  const kinds = rows.map(({ secret }) => app.vault.open(secret).slice(0, 6));
  expect(kinds).toEqual(rows.map(({ id }) => (id <= changed ? "change" : "whsec_")));
  expect(rows.filter(({ address }) => !app.vault.open(address))).toMatchObject([{ id: 700 }]);
  await expect(restart(OLD)).rejects.toThrow("ENCRYPTION_KEY is not the key");
});

it("fails a delivery as unreadable, and delivers it once its key is back", async () => {
  const { restart } = await installation();
  const receiver = await startReceiver();
  await restart(OLD);
  let app = await restart(NEW, OLD);
  const creator = await app.signIn();
  await app.addWebhook(creator, receiver.url);

  app = await restart(OLD);
  const [id] = await announce(app, creator);
  await app.deliver();
  expect((await app.admin("GET", "/deliveries/summary")).failedByReason).toEqual({ unreadable: 1 });
  expect(receiver.requests).toEqual([]);

  app = await restart(NEW, OLD);
  await app.admin("POST", "/deliveries/requeue", { operator: "ada", reason: "unreadable" });
  await app.deliver();
  expect(receiver.requests).toMatchObject([{ headers: { "webhook-id": id } }]);
});

it("replaces a generated key while serving, and finishes a rotation that was cut short", async () => {
  const { restart, stop, settingsWith, rotateFromCommand } = await installation();
  const generatedKey = () => readFile(keyFile(settingsWith(), "ENCRYPTION_KEY"), "utf8");
  let app = await restart();
  const creator = await app.signIn();
  await app.addWebhook(creator, "https://hooks.example/before");
  const first = await generatedKey();

  const { retiredKeyFile } = await app.admin("POST", "/keys/rotate", { alone: true });
  expect(await readFile(retiredKeyFile, "utf8")).toBe(first);
  expect(await generatedKey()).not.toBe(first);
  await app.addWebhook(creator, "https://hooks.example/after");

  await stop();
  const third = await replaceGeneratedKey(settingsWith());
  expect((await rotateFromCommand({ alone: true })).columns[0].resealed).toBe(2);
  expect((await generatedKey()).trim()).toBe(third);
  app = await restart();
  expect(await urlsOf(app, creator)).toEqual([
    "https://hooks.example/after",
    "https://hooks.example/before",
  ]);
});

it.runIf(serverUrl)("moves a shared database only to a key that its servers have", async () => {
  const { restart, settingsWith, rotateFromCommand } = await installation();
  let app = await restart();
  const creator = await app.signIn();
  await app.addWebhook(creator, "https://hooks.example/");
  const generated = await readFile(keyFile(settingsWith(), "ENCRYPTION_KEY"), "utf8");
  await expect(rotateFromCommand({})).rejects.toThrow("would not learn of a new generated key");
  await expect(rotateFromCommand({}, NEW, generated)).rejects.toThrow("not running with this");

  await restart(NEW, generated);
  await rotateFromCommand({}, NEW, generated);
  app = await restart(NEW);
  expect(await urlsOf(app, creator)).toEqual(["https://hooks.example/"]);
});
