import { execFileSync, spawnSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { NotificationsClient } from "../../src/client/notifications.ts";
import { copySubscriptions } from "../../src/invoices/import/copy.ts";
import { readPreferences, readSubscriptions } from "../../src/invoices/import/source.ts";
import { DAY, HOUR, later, unixSeconds } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { startWorld } from "../support/app.ts";
import { runCommand, startServer } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { newAddress, startInvoices } from "./product.ts";

const hasSqlite = spawnSync("sqlite3", ["-version"]).status === 0;
const CREATED_AT = Date.parse("2026-05-01T00:00:00Z");
const folder = mkdtempSync(join(tmpdir(), "iln-"));
afterAll(() => rmSync(folder, { recursive: true }));

const row = (id, address, channel, destination, more = {}) => ({
  ...{ id, stellar_address: address, channel, destination, triggers: '["invoice_funded"]' },
  ...{ webhook_secret: null, created_at: CREATED_AT, ...more },
});

function saved(content) {
  const file = join(folder, "subscriptions.json");
  writeFileSync(file, Array.isArray(content) ? JSON.stringify(content) : content);
  return file;
}

/** ILN's service, which answers with its defaults, dated now, for an address that never chose. */
async function startService(chosen = {}) {
  const service = await startReceiver((request, response) => {
    const stellarAddress = request.path.split("/").at(-1);
    const preferences = {
      ...{ stellarAddress, enabledChannels: ["email", "webhook"], frequency: "realtime" },
      ...{ quietHours: null, triggerPreferences: [], updatedAt: new Date(Date.now() + DAY) },
      ...chosen[stellarAddress],
    };
    response.end(JSON.stringify({ preferences }));
  });
  return service.url;
}

describe("an import beside tips", () => {
  let app;
  beforeAll(async () => {
    app = await startInvoices();
  });
  afterAll(() => app.close());

  async function importRows(rows, chosen = {}) {
    const table = await readSubscriptions(saved(rows), app.engine.settings);
    const addresses = table.subscriptions.map(({ address }) => address);
    const preferences = await readPreferences(await startService(chosen), addresses);
    return { ...table, ...(await copySubscriptions(app.engine, table, preferences)) };
  }
  const listOf = async (address) =>
    (await app.asOperator("GET", `/subscriptions/${address}`)).subscriptions;
  const preferencesOf = async (address) =>
    (await app.asOperator("GET", `/preferences/${address}`)).preferences;

  it("keeps ids, even one that a creator's webhook has, and gives none out again", async () => {
    await app.addWebhook(await app.creator("alice"), "http://127.0.0.1:9");
    const [ada, bob, receiver] = [newAddress(), newAddress(), await startReceiver()];
    await importRows([
      row(1, ada, "webhook", receiver.url, { webhook_secret: "from-iln" }),
      row(3, ada, "email", "ada@example.com"),
      row(7, bob, "email", "bob@example.com"),
    ]);
    expect(await listOf(ada)).toMatchObject([{ id: 1, created_at: CREATED_AT }, { id: 3 }]);

    await app.asOperator("DELETE", "/unsubscribe", { id: 3 });
    expect([await listOf(ada), await listOf(bob)]).toMatchObject([[{ id: 1 }], [{ id: 7 }]]);
    expect((await app.subscribe(bob, "sms", "+14155550100")).id).toBeGreaterThan(7);

    await app.funded(ada);
    const [{ headers, body }] = receiver.requests;
    const signature = createHmac("sha256", "from-iln").update(body).digest("hex");
    expect(headers["x-iln-signature"]).toBe(`sha256=${signature}`);
    const { logs } = await app.asOperator("GET", "/subscriptions/1/logs");
    expect(logs).toMatchObject([{ subscription_id: 1, status: "success" }]);
  });

  it("goes on texting SMS subscribers, once each, but not one who opted out", async () => {
    const [ada, bob] = [newAddress(), newAddress()];
    const rows = [
      row(101, ada, "sms", "+14155550101"),
      row(102, ada, "sms", "+14155550101"),
      row(103, bob, "sms", "+14155550102"),
    ];
    await importRows(rows, { [bob]: { enabledChannels: [] } });
    app.providers.reset();
    for (const address of [ada, bob]) await app.funded(address);
    expect(app.texts.map(({ to }) => to)).toEqual(["+14155550101"]);
  });

  it("takes on a repeat what is newer at ILN, and undoes nothing that was done here", async () => {
    const [ada, bob, eve] = [newAddress(), newAddress(), newAddress()];
    const rows = [
      row(201, ada, "email", "kept@example.com"),
      row(202, ada, "email", "deleted@example.com"),
      row(203, eve, "email", "erased@example.com"),
      row(204, bob, "email", "bob@example.com"),
    ];
    const earlier = { frequency: "daily", updatedAt: later(app.clock(), -HOUR) };
    await importRows([...rows, row(205, bob, "sms", "+14155550103")], { [ada]: earlier });
    await app.asOperator("DELETE", "/unsubscribe", { id: 202 });
    await app.asOperator("PATCH", `/preferences/${ada}`, { frequency: "weekly" });
    await app.asOperator("DELETE", `/preferences/${eve}/data`);

    // SQLite has given the id of the deleted last row to a new one.
    const reused = row(205, ada, "sms", "+14155550104", { created_at: CREATED_AT + 1 });
    const again = await importRows([...rows, reused], { [ada]: earlier, [bob]: earlier });
    expect(again).toMatchObject({
      added: [{ id: 205 }],
      earlier: 4,
      removed: [205],
      preferences: 1,
    });
    expect(await Promise.all([ada, bob, eve].map(listOf))).toMatchObject([
      [{ id: 201 }, { id: 205 }],
      [{ id: 204 }],
      [],
    ]);
    expect(await Promise.all([ada, bob].map(preferencesOf))).toMatchObject([
      { frequency: "weekly", enabledChannels: ["email", "webhook", "sms"] },
      { frequency: "daily" },
    ]);
  });

  it("imports nothing if a subscription that was made here has one of the ids", async () => {
    const [ada, bob] = [newAddress(), newAddress()];
    const { id } = await app.subscribe(ada, "email", "here@example.com");
    const rows = [row(id, bob, "email", "a@example.com"), row(900, bob, "email", "b@example.com")];
    await expect(importRows(rows)).rejects.toThrow(`service uses: ${id}.`);
    expect(await listOf(bob)).toEqual([]);
  });

  it("reads JSON with a byte order mark, and triggers as a list", async () => {
    const rows = [
      row(1, newAddress(), "email", " Ada@Example.com", { triggers: ["invoice_paid"] }),
    ];
    const table = await readSubscriptions(
      saved(`\uFEFF${JSON.stringify(rows)}\r\n`),
      app.engine.settings,
    );
    expect(table.subscriptions).toMatchObject([
      { destination: "ada@example.com", triggers: ["invoice_paid"] },
    ]);
  });

  it.each([
    ["nothing", "", /neither a SQLite database nor a JSON array/],
    ["UTF-16", Buffer.from("\uFEFF[]", "utf16le"), /in UTF-8/],
    ["another table", [{ id: 1, payer: "G" }], /no usable stellar_address in row 1/],
    ["one id twice", [row(1, "G", "sms", "1"), row(1, "G", "sms", "2")], /two rows with the id 1/],
  ])("refuses a file that holds %s", async (_what, content, message) => {
    await expect(importRows(content)).rejects.toThrow(message);
  });

  it("stops if the service does not answer with preferences", async () => {
    const service = await startReceiver((_request, response) =>
      response.writeHead(404).end("<html>"),
    );
    await expect(readPreferences(service.url, [newAddress()])).rejects.toThrow(/answered 404/);
  });
});

it("moves a running service's database, tells no old news, and serves ILN's SDK", async (test) => {
  test.skip(!hasSqlite, "It needs the program sqlite3.");
  const { chain, splitter, rpc, environment } = await startWorld();
  onTestFinished(() => rpc.close());
  const contract = new InvoiceContract(chain);
  const settings = {
    ...{ ...environment, PATH: process.env.PATH, TIP_SPLITTER_CONTRACT_ID: "" },
    ...{ NOTIFICATIONS_CONTRACT_ID: contract.contractId, INVOICES_OPEN_API: "true" },
  };
  const [ada, bob, receiver] = [newAddress(), newAddress(), await startReceiver()];
  function fund(dueIn) {
    const dueDate = unixSeconds(later(chain.clock(), dueIn));
    const terms = { payer: newAddress(), token: splitter.token, amount: 10n ** 8n };
    const id = contract.submit({ freelancer: ada, dueDate, discountRate: 300, ...terms });
    contract.fund(id, newAddress());
    chain.closeLedger();
    return id;
  }
  fund(DAY);

  const file = join(folder, "notifications.sqlite");
  const sqlite = (statements) => execFileSync("sqlite3", [file], { input: statements });
  const triggers = `'["invoice_funded","invoice_due_soon"]'`;
  // As while the service runs, the rows are only in the write-ahead log.
  sqlite(`.dbconfig no_ckpt_on_close on
    pragma journal_mode = wal;
    create table subscriptions (id integer primary key, stellar_address text, channel text,
      destination text, triggers text, webhook_secret text, ownership_verified_at integer,
      created_at integer);
    insert into subscriptions values
      (2, '${ada}', 'webhook', '${receiver.url}', ${triggers}, 'hush', 1, 1),
      (3, '${ada}', 'email', 'ada@example.com', '["invoice_paid"]', null, 1, 1),
      (4, '${bob}', 'email', 'unproven@example.com', ${triggers}, null, null, 1),
      (5, 'GTYPO', 'email', 'typo@example.com', ${triggers}, null, 1, 1),
      (6, '${bob}', 'email', 'bob@example.com', ${triggers}, null, 1, 1),
      (7, '${bob}', 'email', 'leaves@example.com', ${triggers}, null, 1, 1);`);
  const run = (...options) => runCommand(["import", "iln", file, ...options], settings).ended;

  expect(await run()).toMatchObject({ code: 1, output: expect.stringContaining("--preferences") });
  const first = await run("--preferences", await startService({ [bob]: { frequency: "weekly" } }));
  for (const line of [
    "Imported 4 subscriptions with ILN's ids: webhook 1, email 3, sms 0.",
    "Imported the preferences of 1 address.",
    "Left out id 5: stellar_address is not valid",
    "never verified them and sends them nothing: id 4.",
    "No provider is set up for email",
  ]) {
    expect(first.output).toContain(line);
  }
  expect(first.output).not.toMatch(/hush|example\.com/);
  expect(first.code).toBe(3);

  sqlite("delete from subscriptions where id in (5, 7);");
  const second = await run("--no-preferences");
  expect(second.output).toContain("Deleted, as ILN no longer has them: id 7.");
  expect(second.code).toBe(0);

  const fresh = fund(30 * DAY);
  const server = await startServer(settings);
  const sdk = new NotificationsClient(server.url);
  await sdk.unsubscribe(3);
  expect(await sdk.listSubscriptions(bob)).toMatchObject([{ id: 6 }]);
  await receiver.waitFor(1);
  expect(await sdk.listSubscriptions(ada)).toMatchObject([{ id: 2 }]);
  const { logs } = await server.expectOk("GET", "/subscriptions/2/logs", { root: true });
  expect(logs).toMatchObject([{ invoice_id: fresh, trigger: "invoice_funded" }]);
}, 240_000);
