import { randomBytes } from "node:crypto";
import { chown, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { generate } from "selfsigned";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { startPostgres, unprivilegedUser } from "../../scripts/postgres.ts";
import { readSettings } from "../../src/app/settings.ts";
import { openStorage } from "../../src/app/storage.ts";
import { migrations } from "../../src/app/migrations.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { OperatorError } from "../../src/platform/operator-error.ts";
import {
  createServerDatabase,
  directly,
  poolerUrl,
  serverUrl,
} from "../support/database-server.ts";
import { scratchFolder } from "../support/database.ts";
import { runCommand } from "../support/process.ts";

// What a provider's PostgreSQL does differently from one's own. `npm run test:postgres` runs these.

const ENCRYPTION_KEY = "ab".repeat(32);
const FIRST_RELEASE = migrations.slice(0, 7);

async function query(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

const emptyDatabase = async () => directly(await createServerDatabase());

async function newRole() {
  const name = `role_${randomBytes(6).toString("hex")}`;
  await query(serverUrl, `create role ${name} login`);
  return name;
}

const as = (username: string, url: string) => Object.assign(new URL(url), { username }).href;

async function start(DATABASE_URL: string) {
  await (await openStorage(readSettings({ DATABASE_URL, ENCRYPTION_KEY }))).close();
}

/** The one line with which a start is refused. */
async function refusal(url: string) {
  const error = await start(url).catch((error) => error);
  expect(error).toBeInstanceOf(OperatorError);
  expect(error.message).not.toContain("\n");
  return error.message;
}

async function command(DATABASE_URL: string, ...args: string[]) {
  const environment = { DATABASE_URL, ENCRYPTION_KEY, DATA_DIR: await scratchFolder() };
  expect(await runCommand(args, environment).ended).toMatchObject({ code: 0 });
}

async function schemasInUse(url: string) {
  const rows = await query(url, "select schemaname from pg_tables where tablename = 'deliveries'");
  return rows.map(({ schemaname }) => schemaname).sort();
}

describe.runIf(serverUrl)("a role that is granted everything new", () => {
  async function generousDatabase() {
    const [url, role] = [await emptyDatabase(), await newRole()];
    for (const kind of ["tables", "sequences", "functions"]) {
      await query(url, `alter default privileges in schema public grant all on ${kind} to ${role}`);
    }
    const reachable = async () => {
      const rows = await query(
        url,
        `select relname as name from pg_class where relnamespace = 'public'::regnamespace and
           case relkind when 'S' then has_sequence_privilege('${role}', oid, 'usage,select,update')
           else has_table_privilege('${role}', oid, 'select,insert,update,delete,truncate') end
         union all select proname from pg_proc where pronamespace = 'public'::regnamespace
           and has_function_privilege('${role}', oid, 'execute')`,
      );
      return rows.map(({ name }) => name);
    };
    return { url, role, reachable };
  }

  it("reaches nothing of ours after an upgrade, and keeps the operator's own tables", async () => {
    const { url, role, reachable } = await generousDatabase();
    await query(url, "create table ledgerbell_migrations (name text, applied_at timestamptz)");
    for (const { name, statements } of FIRST_RELEASE) {
      await query(url, `${statements}; insert into ledgerbell_migrations values ('${name}')`);
    }
    await query(url, "create table blog_posts ()");
    expect((await reachable()).length).toBeGreaterThan(42);

    await start(url);
    expect(await reachable()).toEqual(["blog_posts"]);
    await expect(query(as(role, url), "table accounts")).rejects.toThrow("permission denied");
  });

  it("reaches nothing in a new database, after a later migration, or after a restore", async () => {
    const [first, second] = [await generousDatabase(), await generousDatabase()];
    await start(first.url);
    expect(await first.reachable()).toEqual([]);

    const file = join(await scratchFolder(), "data.backup");
    await command(first.url, "backup", file);
    await command(second.url, "restore", file);
    expect(await second.reachable()).toEqual([]);

    const { db, close } = await openDatabase({ DATABASE_URL: first.url });
    const statements = "create table later (id serial); create view shown as table later";
    await migrate(db, [...migrations, { name: "later", statements }]).finally(close);
    expect(await first.reachable()).toEqual([]);
  });
});

describe.runIf(serverUrl)("a database that is shared", () => {
  it("names a table that is in the way, and works in the schema that it advises", async () => {
    const url = await emptyDatabase();
    await query(url, "create table events (title text)");
    expect(await refusal(url)).toMatch(/"events" already exists.*Add \?schema=ledgerbell/);

    await start(`${url}?schema=ledgerbell`);
    await start(`${url}?schema=My%20Tips`);
    await start(`${url}?schema=My%20Tips`);
    expect(await schemasInUse(url)).toEqual(["My Tips", "ledgerbell"]);
  });

  it("tells a user that does not own it what to ask for, which is enough", async () => {
    const [url, role] = [await emptyDatabase(), await newRole()];
    const own = `${as(role, url)}?schema=ledgerbell`;
    for (const attempt of [as(role, url), own]) {
      expect(await refusal(attempt)).toMatch(/permission denied.*create schema ledgerbell author/);
    }
    await query(url, `create schema ledgerbell authorization ${role}`);
    await start(own);
    expect(await schemasInUse(url)).toEqual(["ledgerbell"]);
  });

  it("is backed up although another user's table cannot be read", async () => {
    const [url, role] = [await emptyDatabase(), await newRole()];
    await query(
      url,
      `create table salaries (amount int); grant create on schema public to ${role}`,
    );
    await start(as(role, url));
    await command(as(role, url), "backup", join(await scratchFolder(), "data.backup"));
  });

  it("does not leave data behind in public, and moves it by backup and restore", async () => {
    const url = await emptyDatabase();
    await start(`${url}?schema=public`);
    await query(url, "insert into accounts (id, wallet, created_at) values ('ada', 'G', now())");
    expect(await refusal(`${url}?schema=tips`)).toContain("data is in the schema public");

    const file = join(await scratchFolder(), "move.backup");
    await command(url, "backup", file);
    await command(`${url}?schema=tips`, "restore", file);
    await start(`${url}?schema=tips`);
    expect(await query(url, "select id from tips.accounts")).toEqual([{ id: "ada" }]);
  });

  it.runIf(poolerUrl)("says how to name a schema behind a pooler", async () => {
    const pooled = await createServerDatabase();
    expect(await refusal(`${pooled}?schema=tips`)).toContain("set search_path");

    const prepared = await createServerDatabase();
    const database = new URL(prepared).pathname.slice(1);
    await query(
      serverUrl,
      `alter role current_user in database ${database} set search_path = tips`,
    );
    await start(`${prepared}?schema=tips`);
    expect(await schemasInUse(directly(prepared))).toEqual(["tips"]);
  });
});

describe.runIf(serverUrl)("a server with a CA of its own", () => {
  let folder, server;
  const file = (name: string) => join(folder, name);

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), "ledgerbell-tls-"));
    const certificate = (value: string, more) =>
      generate([{ name: "commonName", value }], { keyType: "ec", algorithm: "sha256", ...more });
    const authority = { extensions: [{ name: "basicConstraints", cA: true }] };
    const ca = await certificate("Provider CA", authority);
    const leaf = await certificate("db.test", {
      ca: { key: ca.private, cert: ca.cert },
      extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "db.test" }] }],
    });
    const files = {
      "ca.pem": ca.cert,
      "other.pem": (await certificate("Another CA", authority)).cert,
      "server.pem": leaf.cert,
      "server.key": leaf.private,
      "hba.conf": "hostssl all all 127.0.0.1/32 trust",
    };
    for (const [name, text] of Object.entries(files)) {
      await writeFile(file(name), text, { mode: 0o600 });
    }
    const user = await unprivilegedUser();
    for (const name of user ? ["", ...Object.keys(files)] : []) {
      await chown(file(name), user.uid, user.gid);
    }
    server = await startPostgres({
      fsync: "off",
      ssl: "on",
      ssl_cert_file: file("server.pem"),
      ssl_key_file: file("server.key"),
      hba_file: file("hba.conf"),
    });
  });
  afterAll(async () => {
    await server?.stop();
    await rm(folder, { recursive: true });
  });

  const urlWith = (options: string) => `${server.url}?${options.replace(/\w+\.pem/, file)}`;

  it.each([
    "sslmode=prefer",
    "sslmode=no-verify",
    "sslmode=require&sslrootcert=ca.pem",
    "sslmode=verify-ca&sslrootcert=ca.pem&schema=tips",
  ])("is reached with %s, and no warning", async (options) => {
    const warn = vi.spyOn(process, "emitWarning");
    onTestFinished(() => warn.mockRestore());
    const { close } = await openDatabase({ DATABASE_URL: urlWith(options) });
    await close();
    expect(warn).not.toHaveBeenCalled();
  });

  it.each([
    ["", "add sslmode=require"],
    ["sslmode=require", "add sslrootcert=/path/to/ca.pem"],
    ["sslmode=require&sslrootcert=system", "add sslrootcert=/path/to/ca.pem"],
    ["sslmode=require&sslrootcert=other.pem", "your provider's CA certificate"],
    ["sslmode=require&sslrootcert=missing.pem", "missing.pem"],
    ["sslmode=verify-full&sslrootcert=ca.pem", "set sslmode=verify-ca"],
  ])("is refused with %j, in a line that says what to set", async (options, cure) => {
    expect(await refusal(urlWith(options))).toContain(cure);
  });

  it("falls back to plain text only if the URL merely prefers TLS", async () => {
    const url = await emptyDatabase();
    await start(`${url}?sslmode=prefer`);
    expect(await refusal(`${url}?sslmode=require`)).toContain("sslmode=disable");
  });
});
