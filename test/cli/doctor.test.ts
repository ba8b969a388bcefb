import { once } from "node:events";
import { chmod, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Keypair } from "@stellar/stellar-sdk";
import { sql } from "kysely";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { migrations } from "../../src/app/migrations.ts";
import { readSettings } from "../../src/app/settings.ts";
import { examine } from "../../src/cli/commands/doctor/doctor.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { freePort } from "../../src/sandbox/free-port.ts";
import { MockResend, resendError } from "../../src/sandbox/providers/resend.ts";
import { MockTwilio, twilioError } from "../../src/sandbox/providers/twilio.ts";
import { startApp } from "../support/app.ts";
import { createServerDatabase, serverUrl } from "../support/database-server.ts";
import { scratchFolder } from "../support/database.ts";
import { fingerprinter } from "../support/fingerprint.ts";
import { runCommand } from "../support/process.ts";
import { someToken } from "../tips/world.ts";

const timeout = 180_000;
const collector = Keypair.random();
const keys = {
  ENCRYPTION_KEY: "ab".repeat(32),
  JWT_SECRET: "hunter2".repeat(5),
  ADMIN_TOKEN: "hunter2".repeat(3),
  COLLECTOR_SECRET_KEY: collector.secret(),
};
const SECRETS = new RegExp(`hunter2|re_sandbox|abababab|cdcdcdcd|${collector.secret()}`);

class ResendWithDomains extends MockResend {
  constructor() {
    super();
    const data = [
      { name: "ledgerbell.test", status: "verified" },
      { name: "new.test", status: "pending" },
    ];
    this.app.get("/domains", ({ headers }, reply) =>
      this.respond(reply, () =>
        headers.authorization === `Bearer ${this.settings.RESEND_API_KEY}`
          ? { status: 200, body: { object: "list", has_more: false, data } }
          : resendError(400, "validation_error", `API key ${headers.authorization} is invalid`),
      ),
    );
  }
}

class TwilioWithAccount extends MockTwilio {
  constructor() {
    super();
    const { TWILIO_ACCOUNT_SID: sid, TWILIO_AUTH_TOKEN: token, TWILIO_FROM_NUMBER } = this.settings;
    const serve = (path, answer) =>
      this.app.get(`/2010-04-01/Accounts/${sid}${path}`, ({ headers, query }, reply) =>
        this.respond(reply, () =>
          headers.authorization === `Basic ${btoa(`${sid}:${token}`)}`
            ? { status: 200, body: answer(query) }
            : twilioError(401, 20003, "Authenticate"),
        ),
      );
    serve(".json", () => ({ status: "active", type: "Full", auth_token: "hunter2" }));
    serve("/IncomingPhoneNumbers.json", ({ PhoneNumber }) => ({
      incoming_phone_numbers: PhoneNumber === TWILIO_FROM_NUMBER ? [{ sid: "PN1" }] : [],
    }));
  }
}

let app, resend, twilio, healthy, noData;
beforeAll(async () => {
  resend = await new ResendWithDomains().listen();
  twilio = await new TwilioWithAccount().listen();
  const contractId = someToken();
  app = await startApp({
    ...{ ...keys, ...resend.settings, ...twilio.settings },
    ...{ NOTIFICATIONS_CONTRACT_ID: contractId, WEBHOOK_ALLOW_PRIVATE_HOSTS: "false" },
  });
  new InvoiceContract(app.chain, { contractId });
  app.chain.accounts.fund(collector.publicKey());
  await app.creator("ada");
  await app.index();
  await app.jobs("collector")[0].runOnce(AbortSignal.any([]));
  // It listens, with no background work to change the data under a test.
  await app.server.listen({ host: "127.0.0.1", port: 0 });
  healthy = app.environment;
  noData = { ...healthy, DATABASE_URL: "", DATA_DIR: await scratchFolder() };
}, timeout);
afterAll(() => Promise.all([app.close(), resend.close(), twilio.close()]));

/** Each finding that is not ok, as one line. */
async function problems(environment, envFile = {}) {
  const report = await examine(environment, envFile);
  expect(JSON.stringify(report)).not.toMatch(SECRETS);
  expect([...resend.received, ...twilio.received]).toEqual([]);
  return Object.entries(report).flatMap(([topic, findings]) =>
    findings
      .filter(({ level }) => level !== "ok")
      .map(({ level, text, fix }) => `${topic} ${level}: ${text} ${fix}`),
  );
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const closedPort = async () => `127.0.0.1:${await freePort()}`;

async function serveChain(chain) {
  const node = await serveRpc(chain);
  onTestFinished(() => node.close());
  return node.url;
}

describe("beside a running server", { timeout }, () => {
  it("passes every topic, exits with 0, and changes nothing", async () => {
    const fingerprint = await fingerprinter(app.db);
    const state = async () => [await fingerprint(), await readdir(healthy.DATA_DIR)];
    const before = await state();
    const { code, output } = await runCommand(["doctor"], healthy).ended;
    expect(output).toContain("Faults: 0. Warnings: 0.");
    expect(code).toBe(0);
    expect(output.match(/^\S+( contract| indexer)?(?= +ok)/gm).join()).toBe(
      "Settings,Database,Keys,Network,Tip-splitter,Invoice contract,Billing,Mail,SMS," +
        `Tips indexer,Collector,Invoices indexer,Webhooks,${serverUrl ? "" : "Disk,"}Proxy,Requests,Creators`,
    );
    expect(output).toContain("ENCRYPTION_KEY opens the database");
    expect(output).not.toMatch(SECRETS);
    expect(await state()).toEqual(before);
  });

  it("finds a key, network and contract that are not the data's", async () => {
    const other = new LocalChain({ passphrase: "Another network" });
    const splitter = new TipSplitter(other);
    other.accounts.fund(collector.publicKey());
    expect(
      await problems({
        ...healthy,
        ...{ ENCRYPTION_KEY: "cd".repeat(32), NOTIFICATIONS_CONTRACT_ID: "" },
        ...{ NETWORK_PASSPHRASE: other.passphrase, SOROBAN_RPC_URL: await serveChain(other) },
        ...{ TIP_SPLITTER_CONTRACT_ID: splitter.contractId, USDC_CONTRACT_ID: splitter.token },
      }),
    ).toEqual(
      matching(
        /^Keys fault: ENCRYPTION_KEY is not the key/,
        /^Network fault: The database holds data from "Standalone/,
        /^Tip-splitter fault: The database follows C.*reindex --new-contract/,
      ),
    );
  });

  it("finds what only the stored data shows", async () => {
    await sql`
      update creators set slug = 'checkout';
      update chain_streams set cursor_ledger = 5000 where name = 'tips';
      update chain_streams set cursor_ledger = 10 where name = 'invoices';
      insert into set_aside_events (stream, consumer, id, event, reason)
        select 'invoices', 'invoices', id, '{}', 'unknown layout' from generate_series(1, 2) as id;
      insert into chain_gaps values ('invoices', 3, 7, now());
      insert into channel_problems values ('sms', 'Check the sender.', now());
      insert into ledgerbell_migrations (name) values ('from-the-future')`.execute(app.db);
    const rotating = {
      ENCRYPTION_KEY: "cd".repeat(32),
      ENCRYPTION_KEY_PREVIOUS: keys.ENCRYPTION_KEY,
    };
    expect(await problems({ ...healthy, ...rotating })).toEqual(
      matching(
        /^Database fault: A newer release .*from-the-future/,
        /^Keys warning: .*keys rotate/,
        /^Tip-splitter fault: .*5000, but RPC ends.*was reset/,
        /^Invoice contract fault: .*10, but RPC begins at 1000/,
        /^SMS fault: .*Check the sender/,
        /^Invoices indexer warning: .*reindex --from 3/,
        /^Invoices indexer warning: .*cannot decode 2 events/,
        /^Creators warning: .*: checkout\. .*creators\/me\/slug/,
      ),
    );
  });
});

describe("with no server", { timeout }, () => {
  it("makes no database and no key", async () => {
    const generated = { ENCRYPTION_KEY: "", JWT_SECRET: "", ADMIN_TOKEN: "" };
    expect(await problems({ ...noData, ...generated })).toEqual([]);
    expect(await readdir(noData.DATA_DIR)).toEqual([]);
  });

  it("names the migrations that are missing and applies none, also after a crash", async () => {
    const DATABASE_URL = serverUrl && (await createServerDatabase());
    const older = { ...noData, DATABASE_URL, DATA_DIR: await scratchFolder() };
    const database = await openDatabase(readSettings(older));
    await migrate(database.db, migrations.slice(0, 1));
    await database.close();
    // Another server has its port by now, and refuses its token.
    const note = JSON.stringify({ origin: app.server.listeningOrigin, token: "of a dead process" });

    const expected = matching(`^Database warning: .*migrations: ${migrations[1].name}`);
    for (const left of [note, note.slice(0, 10)]) {
      await writeFile(join(older.DATA_DIR, "server.json"), left);
      expect(await problems(older)).toEqual(expected);
    }
  });

  it("lists each bad setting, and exits with 3", async () => {
    const bad = { ...noData, JWT_SECRET: "hunter2", PORT: "http" };
    const { code, output } = await runCommand(["doctor", "--json"], bad).ended;
    expect(code).toBe(3);
    expect(JSON.parse(output).findings.map(({ text }) => text)).toEqual(
      matching(/^PORT must/, /^JWT_SECRET must/),
    );
    expect(output).not.toMatch(SECRETS);
  });

  it("warns of misspelt names, open doors and readable keys", async () => {
    const DATA_DIR = await scratchFolder();
    await mkdir(join(DATA_DIR, "secrets"));
    await writeFile(join(DATA_DIR, "secrets/ADMIN_TOKEN"), "hunter2");
    await chmod(join(DATA_DIR, "secrets/ADMIN_TOKEN"), 0o644);
    const open = { WEBHOOK_ALLOW_PRIVATE_HOSTS: "true", INVOICES_OPEN_API: "true" };
    expect(
      await problems(
        { ...noData, ...open, DATA_DIR, ADMIN_TOKEN: "", API_BASE_URL: "https://tips.example" },
        { SMPT_URL: "hunter2", NOTIFICATIONS_RPC_URL: "hunter2", hunter2: "" },
      ),
    ).toEqual(
      matching(/: SMPT_URL\./, /TRUST_PROXY/, /PRIVATE_HOSTS/, /OPEN_API/, /chmod 600 .*ADMIN/),
    );
  });

  it("goes on past everything that is down", async () => {
    const down = await closedPort();
    expect(
      await problems({
        ...noData,
        DATABASE_URL: `postgres://ada:hunter2@${down}/db`,
        SOROBAN_RPC_URL: `http://${down}/hunter2`,
        RESEND_BASE_URL: `http://${down}`,
        TWILIO_BASE_URL: `http://${down}`,
        REDIS_URL: `redis://:hunter2@${down}`,
      }),
    ).toEqual(
      matching(
        /^Database fault: .*ECONNREFUSED/,
        /^Network fault: RPC node 1 could not be reached/,
        /^Tip-splitter warning: It was not asked/,
        /^Invoice contract warning: It was not asked/,
        /^Mail fault: Resend could not be reached/,
        /^SMS fault: Twilio could not be reached/,
        /^Redis warning/,
      ),
    );
  });

  it("finds a spare node that failover would hide", async () => {
    const stray = await serveChain(new LocalChain({ passphrase: "Another network" }));
    expect(await problems({ ...noData, SOROBAN_RPC_URL: `${app.rpc.url},${stray}` })).toEqual(
      matching(/^Network warning: RPC node 2 is on the network "Another network"/),
    );
  });

  it.each([
    ["TIP_SPLITTER_CONTRACT_ID", someToken(), /^Tip-splitter fault: .*has no contract with/],
    ["NOTIFICATIONS_CONTRACT_ID", someToken(), /^Invoice contract fault: .*has no contract with/],
    ["USDC_CONTRACT_ID", someToken(), /^Tip-splitter fault: .*Set USDC_CONTRACT_ID=C/],
    ["INDEXER_START_LEDGER", "99999", /^Tip-splitter fault: INDEXER_START_LEDGER is past/],
    ["COLLECTOR_SECRET_KEY", Keypair.random().secret(), /^Billing fault: .*Send XLM to G/],
    ["COLLECTOR_SECRET_KEY", "", /^Billing warning: Nothing here collects/],
    ["RESEND_API_KEY", "re_hunter2", /^Mail fault: Resend refuses the key/],
    ["EMAIL_FROM", "Bell <bell@New.test>", /^Mail fault: .*not list new\.test as verified/],
    ["EMAIL_FROM", "bell@unknown.test", /^Mail fault: .*not list unknown\.test as verified/],
    ["TWILIO_AUTH_TOKEN", "hunter2", /^SMS fault: Twilio refuses the login/],
    ["TWILIO_FROM_NUMBER", "+1 415 555 0100", /^SMS fault: TWILIO_FROM_NUMBER is not/],
  ])("finds a wrong %s (case %#)", async (name, value, finding) => {
    expect(await problems({ ...noData, [name]: value })).toEqual(matching(finding));
  });

  it("warns of a collector on a contract that has nothing to collect", async () => {
    const { contractId } = new TipSplitter(app.chain, { generation: "B" });
    expect(await problems({ ...noData, TIP_SPLITTER_CONTRACT_ID: contractId })).toEqual(
      matching(/^Billing warning: It has no recurring functions/),
    );
  });

  it("takes a Resend key that may only send, and warns of a Twilio trial", async () => {
    resend.fail(resendError(401, "restricted_api_key", "It may only send."), 1);
    twilio.fail({ status: 200, body: { status: "active", type: "Trial" } }, 1);
    expect(await problems(noData)).toEqual(matching(/^SMS warning: A trial account/));
  });

  it("logs in to a mail server, only over TLS unless told, and begins no mail", async () => {
    const commands = [];
    const server = new SMTPServer({
      ...{ allowInsecureAuth: true, disabledCommands: ["STARTTLS"], disableReverseLookup: true },
      onAuth({ username: user, password }, _session, done) {
        commands.push("AUTH");
        done(password === "hunter2" ? null : new Error(`Not ${password}`), { user });
      },
      onMailFrom: (_address, _session, done) => done(void commands.push("MAIL")),
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => new Promise((closed) => server.close(closed)));
    const login = (password, query = "") => {
      const SMTP_URL = `smtp://ada:${password}@127.0.0.1:${server.server.address().port}${query}`;
      return problems({ ...noData, RESEND_API_KEY: "", SMTP_URL });
    };

    expect(await login("hunter2")).toEqual(matching(/^Mail fault: .*ETLS/));
    expect(commands).toEqual([]);
    expect(await login("hunter2", "?requireTLS=false")).toEqual([]);
    expect(await login("hunter22", "?requireTLS=false")).toEqual(matching(/refuses the login/));
    expect(commands).toEqual(["AUTH", "AUTH"]);
  });
});
