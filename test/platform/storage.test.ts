import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { sql } from "kysely";
import { expect, it, onTestFinished, vi } from "vitest";
import { migrations } from "../../src/app/migrations.ts";
import { readSettings } from "../../src/app/settings.ts";
import { openStorage } from "../../src/app/storage.ts";
import { notify } from "../../src/platform/database/database.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { poolerUrl, serverUrl } from "../support/database-server.ts";
import { freshStorage, scratchFolder, testDatabase } from "../support/database.ts";

it("opens data only with its own key and network", async () => {
  const storage = await freshStorage();
  const [key, otherKey] = ["ab".repeat(32), "cd".repeat(32)];
  const open = async (more) => (await openStorage(readSettings({ ...storage, ...more }))).close();

  await open({ ENCRYPTION_KEY: key });
  await expect(open({ ENCRYPTION_KEY: otherKey })).rejects.toThrow("ENCRYPTION_KEY is not the key");
  await expect(open({ ENCRYPTION_KEY: key, STELLAR_NETWORK: "local" })).rejects.toThrow(
    /Test SDF Network.*Standalone Network/,
  );
  const sameKeyInBase64 = Buffer.from(key, "hex").toString("base64");
  await open({ ENCRYPTION_KEY: otherKey, ENCRYPTION_KEY_PREVIOUS: sameKeyInBase64 });
});

it.skipIf(serverUrl)(
  "keeps other users out of a database in a folder that they can enter",
  async () => {
    const DATA_DIR = await scratchFolder();
    fs.chmodSync(DATA_DIR, 0o755);
    await (await openStorage(readSettings({ DATA_DIR }))).close();
    const open = fs
      .readdirSync(DATA_DIR)
      .filter((name) => fs.statSync(`${DATA_DIR}/${name}`).mode & 0o077);
    expect(fs.readdirSync(DATA_DIR)).toContain("postgres");
    expect(open).toEqual([]);
  },
);

it("applies all missing migrations or none, and refuses data of a newer release", async () => {
  const { db } = await testDatabase();
  const good = { name: "good", statements: "create table good ()" };
  const bad = { name: "bad", statements: "not sql" };
  await expect(migrate(db, [...migrations, good, bad])).rejects.toThrow("syntax error");
  expect(await migrate(db, [...migrations, good])).toEqual(["good"]);
  await expect(migrate(db, migrations)).rejects.toThrow("newer release (it has good)");
});

it("lets other work in between queries", async () => {
  const { db } = await testDatabase();
  await db.transaction().execute(async (tx) => {
    let hasRun = false;
    setImmediate(() => (hasRun = true));
    for (let n = 0; n < 10; n++) await sql`select 1`.execute(tx);
    expect(hasRun).toBe(true);
  });
});

// A transaction pooler carries no notifications. Polling stands in for them.
it.skipIf(poolerUrl)("tells listeners of a commit, and not of a rollback", async () => {
  const { db, listen } = await testDatabase();
  const heard = [];
  const listener = listen((topic) => heard.push(topic));
  await listener.runOnce();
  onTestFinished(() => listener.finish?.());

  const abandoned = await db.startTransaction().execute();
  await notify(abandoned, "rolled back");
  await abandoned.rollback().execute();
  await db.transaction().execute((tx) => notify(tx, "committed"));
  await expect.poll(() => heard).toEqual(["committed"]);
});

it.skipIf(serverUrl)(
  "syncs each commit of the embedded database to disk, and vacuums it",
  async () => {
    const { db, upkeep } = await testDatabase();
    await sql`create table churn as select generate_series(1, 1000) n`.execute(db);
    const sync = vi.spyOn(fs, "fsyncSync");
    syncBuiltinESMExports();
    for (let n = 0; n < 10; n++) await sql`delete from churn where n % 10 = ${n}`.execute(db);
    expect(sync.mock.calls.length).toBeGreaterThanOrEqual(10);

    for (const job of upkeep) await job.runOnce();
    const { rows } = await sql`select pg_relation_size('churn') as size`.execute(db);
    expect(rows).toEqual([{ size: 0 }]);
  },
);

it.skipIf(serverUrl)("checkpoints the embedded database by how much was written", async () => {
  const { db, upkeep } = await testDatabase();
  const checkpointAfterUpkeep = async () => {
    for (const job of upkeep) await job.runOnce();
    return (await sql`select redo_lsn from pg_control_checkpoint()`.execute(db)).rows[0].redoLsn;
  };
  const first = await checkpointAfterUpkeep();
  expect(await checkpointAfterUpkeep()).toBe(first);
  await sql`create table bulk as select repeat('x', 1000) from generate_series(1, 10000)`.execute(
    db,
  );
  expect(await checkpointAfterUpkeep()).not.toBe(first);
});
