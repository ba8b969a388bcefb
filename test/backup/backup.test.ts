import { cp, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { sql } from "kysely";
import pg from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { backup } from "../../src/cli/commands/backup.ts";
import { migrations } from "../../src/app/migrations.ts";
import { restore } from "../../src/cli/commands/restore.ts";
import { openStorage } from "../../src/app/storage.ts";
import { dump } from "../../src/platform/backup/dump.ts";
import { verify } from "../../src/platform/backup/format.ts";
import { load } from "../../src/platform/backup/load.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { checkInstallation } from "../../src/platform/database/installation.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { Vault } from "../../src/platform/secrets/vault.ts";
import { httpClient } from "../support/api-client.ts";
import { startApp } from "../support/app.ts";
import { createServerDatabase, serverUrl } from "../support/database-server.ts";
import { freshStorage, scratchFolder } from "../support/database.ts";
import { fingerprinter } from "../support/fingerprint.ts";
import { memoryLog } from "../support/log.ts";
import { runCommand } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { someWallet } from "../tips/world.ts";

const timeout = 120_000;
const keys = { ENCRYPTION_KEY: "ab".repeat(32), JWT_SECRET: "j".repeat(32) };
const AWKWARD = 'a "quote", a \\ and (more)\nin two lines: 💸 {NULL}';

let app, ada, file, written;
beforeAll(async () => {
  vi.spyOn(console, "log").mockImplementation(() => undefined);
  app = await startApp(keys);
  ada = await app.creator("ada");
  for (const message of [AWKWARD, ""]) {
    app.splitter.tip({ from: someWallet(), jarId: "@ada", amount: 10n ** 25n, message });
  }
  await app.index();
  await app.stopIndexing();
  file = await newFile();
  await dump(app.engine, { file, replace: false }, app.clock());
  written = await (await fingerprinter(app.db))();
});
afterAll(() => app.close());

const newFile = async () => join(await scratchFolder(), "data.backup");

/** Hosted PostgreSQL gives nobody a superuser. */
async function ordinaryUsersDatabase() {
  const url = new URL(await createServerDatabase());
  const name = url.pathname.slice(1);
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(
    `create user ${name} password '${name}'; alter database ${name} owner to ${name}`,
  );
  await client.end();
  return Object.assign(url, { username: name, password: name }).href;
}

/** The settings of a folder in which nothing has run. */
const noDatabase = async () => ({
  ...app.environment,
  DATA_DIR: await scratchFolder(),
  DATABASE_URL: "",
});

let blank;
async function makeBlank() {
  const DATA_DIR = await scratchFolder();
  await (await openDatabase({ DATA_DIR })).close();
  return DATA_DIR;
}

/** Making an embedded database takes seconds, and copying one does not. */
async function emptyEmbedded() {
  const target = await noDatabase();
  await cp(await (blank ??= makeBlank()), target.DATA_DIR, { recursive: true });
  return target;
}

/** An empty database of the kind under test. */
async function emptyTarget() {
  if (!serverUrl) return emptyEmbedded();
  return { ...(await noDatabase()), DATABASE_URL: await ordinaryUsersDatabase() };
}

async function open(environment) {
  const database = await openDatabase(readSettings(environment));
  onTestFinished(() => database.close());
  return database.db;
}

/** A copy of the backup, with `change` made to its text. */
async function altered(change) {
  const copy = await newFile();
  await writeFile(copy, gzipSync(change(gunzipSync(await readFile(file)).toString())));
  return copy;
}

it("restores every row, and the service goes on from there", { timeout }, async () => {
  const target = await emptyTarget();
  await restore(target, file);
  const settings = readSettings(target);
  const restored = await createApp({ settings, clock: app.clock, log: memoryLog().log });
  onTestFinished(() => restored.close());
  const { installation, ledgerbell_migrations, ...data } = written;
  expect([installation, ledgerbell_migrations]).not.toContain(undefined);
  expect(await (await fingerprinter(restored.engine.db))()).toMatchObject(data);

  const client = httpClient(await restored.start());
  const get = (path) => client.expectOk("GET", path, ada);
  expect((await get("/analytics/recent")).tips[1].message).toBe(AWKWARD);
  // These take a sequence, a trigger and a foreign key.
  await client.signIn();
  app.splitter.tip({ from: someWallet(), jarId: "@ada", amount: 1n, message: "" });
  app.chain.closeLedger();
  await expect.poll(async () => (await get("/notifications")).unreadCount).toBe(3);
  await client.expectOk("DELETE", "/creators/me", ada);
  expect((await client.request("GET", "/creators/ada")).status).toBe(404);
});

it("backs up one moment of a server that is writing", { timeout }, async () => {
  const receiver = await startReceiver();
  await app.addWebhook(ada, receiver.url);
  await app.start();
  const tipping = setInterval(() => {
    app.splitter.tip({ from: someWallet(), jarId: "@ada", amount: 1n, message: "" });
    app.chain.closeLedger();
  }, 100);
  onTestFinished(() => clearInterval(tipping));
  await receiver.waitFor(1);

  const live = await newFile();
  const { code, output } = await runCommand(["backup", live], app.environment).ended;
  await receiver.waitFor(receiver.requests.length + 1);
  clearInterval(tipping);
  expect([code, output]).toEqual([0, expect.stringMatching(/ENCRYPTION_KEY .* in your settings/)]);
  expect(output).not.toContain(keys.ENCRYPTION_KEY);
  expect((await stat(live)).mode & 0o777).toBe(0o600);
  expect((await readdir(app.environment.DATA_DIR)).join()).not.toContain("snapshot");

  // On PostgreSQL, this is the way back down to the embedded database.
  const target = await noDatabase();
  expect(await runCommand(["restore", live], target).ended).toMatchObject({ code: 0 });
  const { rows } = await sql`
    select (select count(*) from tips) as tips, (select tip_count from book_totals) as counted,
      (select unread from feeds) as unread`.execute(await open(target));
  const [{ tips }] = rows;
  expect(tips).toBeGreaterThan(2);
  expect(rows).toEqual([{ tips, counted: tips, unread: tips }]);
});

it("migrates an older release's backup, which may go from embedded to a server", async () => {
  const older = [
    migrations[0],
    {
      name: "older",
      statements: `
        create table "Odd table" (
          id integer generated always as identity primary key,
          "order" integer references "Odd table",
          dropped text, bytes bytea, ratio float8,
          twice integer generated always as (id * 2) stored
        );
        alter table "Odd table" drop dropped;
        insert into "Odd table" ("order", bytes, ratio)
        select 2501 - n, '\\x00ff', 0.1::float8 + 0.2 from generate_series(1, 2500) n`,
    },
  ];
  const newer = { name: "newer", statements: `insert into "Odd table" ("order") values (1)` };
  const db = await open(await emptyEmbedded());
  await migrate(db, older);
  await sql`create table strangers as select 1`.execute(db);
  await checkInstallation({ db, vault: app.engine.vault }, "network");
  const old = await newFile();
  await dump({ db, vault: undefined }, { file: old, replace: false }, app.clock());

  const target = await open(await emptyTarget());
  const backup = { file: old, header: await verify(old) };
  const broken = { name: "broken", statements: "not sql" };
  await expect(load(target, backup, [...older, broken])).rejects.toThrow("syntax error");
  expect(await load(target, backup, [...older, newer])).toEqual({
    rows: 2501,
    migrated: ["newer"],
    foreignTables: ["strangers"],
  });
  const { rows } = await sql`select * from "Odd table" order by id desc limit 2`.execute(target);
  expect(rows).toMatchObject([
    { id: 2501 },
    { id: 2500, order: 1, bytes: Buffer.from([0, 255]), ratio: 0.1 + 0.2, twice: 5000 },
  ]);
});

async function cut(bytes) {
  const copy = await newFile();
  await writeFile(copy, (await readFile(file)).subarray(0, bytes));
  return copy;
}

it.each([
  ["a file that is cut", () => cut(-4), "damaged"],
  ["an empty file", () => cut(0), "damaged"],
  ["a changed value", () => altered((text) => text.replace("@ada", "@eve")), "wrong checksum"],
  ["a missing end", () => altered((text) => text.replace(/.*\n$/, "")), "before its checksum"],
  ["two backups in one", () => altered((text) => text + text), "after its checksum"],
  ["another kind of file", () => altered(() => "{}\n"), "not a Ledgerbell backup"],
  ["a missing file", newFile, "Cannot read"],
  ["a newer format", () => altered((text) => text.replace('"version":1', '"version":2')), "newer"],
  ["a wrong key", () => file, "needs the ENCRYPTION_KEY", { ENCRYPTION_KEY: "cd".repeat(32) }],
  ["no key", () => file, "needs the ENCRYPTION_KEY", { ENCRYPTION_KEY: "" }],
  ["another network", () => file, "Fix STELLAR_NETWORK", { STELLAR_NETWORK: "testnet" }],
])("refuses %s, and creates nothing", async (_name, given, cause, more = {}) => {
  const target = await noDatabase();
  await expect(restore({ ...target, ...more }, await given())).rejects.toThrow(cause);
  expect(await readdir(target.DATA_DIR)).toEqual([]);
});

it("refuses a database that is not empty, and data of a newer release", { timeout }, async () => {
  const used = { ...app.environment, ...(await freshStorage()) };
  const storage = await openStorage(readSettings(used));
  await migrate(storage.db, [...migrations, { name: "future", statements: "select" }]);
  await storage.close();
  await expect(restore(used, file)).rejects.toThrow("not empty");

  const future = await newFile();
  await backup(used, future, {});
  await expect(restore(await noDatabase(), future)).rejects.toThrow(
    "This backup was written by a newer release (it has future)",
  );
  expect(await runCommand(["serve"], used).ended).toEqual({
    code: 1,
    output: expect.stringMatching(/^This database was written by a newer release .*\n$/),
  });
});

it("needs both keys for a backup made during a rotation", async () => {
  const ENCRYPTION_KEY = "cd".repeat(32);
  const vault = new Vault(ENCRYPTION_KEY, keys.ENCRYPTION_KEY);
  const rotating = await newFile();
  await dump({ db: app.db, vault }, { file: rotating, replace: false }, app.clock());
  const target = await emptyTarget();
  await expect(restore(target, rotating)).rejects.toThrow("and the ENCRYPTION_KEY_PREVIOUS");
  const both = { ENCRYPTION_KEY, ENCRYPTION_KEY_PREVIOUS: keys.ENCRYPTION_KEY };
  await restore({ ...target, ...both }, rotating);
});

it("replaces a file only when told to, and leaves no draft", async () => {
  const taken = await newFile();
  await writeFile(taken, "precious");
  await expect(backup(app.environment, taken, {})).rejects.toThrow("--force");
  const write = (replace) => dump(app.engine, { file: taken, replace }, app.clock());
  await expect(write(false)).rejects.toThrow("EEXIST");
  expect(await readFile(taken, "utf8")).toBe("precious");
  expect(await readdir(join(taken, ".."))).toEqual(["data.backup"]);

  await write(true);
  expect((await verify(taken)).format).toBe("ledgerbell-backup");
  expect((await stat(taken)).mode & 0o777).toBe(0o600);
  await expect(backup(await noDatabase(), await newFile(), {})).rejects.toThrow("no database");
});
