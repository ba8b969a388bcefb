import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { readSettings, settingsSchema } from "../../src/app/settings.ts";
import { readEnvFile } from "../../src/cli/terminal/environment.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { freePort } from "../../src/sandbox/free-port.ts";
import { startWorld } from "../support/app.ts";
import { freshStorage, scratchFolder } from "../support/database.ts";
import { runCommand, startServer } from "../support/process.ts";
import { startProviders } from "../support/providers.ts";

const timeout = 180_000;
const TESTNET = "Test SDF Network ; September 2015";
const CLEAN = `PORT=8080\nMETRICS_ENABLED=true\nNETWORK_PASSPHRASE=${TESTNET}\n`;

async function saved(content) {
  const file = join(await scratchFolder(), ".env");
  await writeFile(file, content);
  return file;
}

const read = async (content) => readEnvFile(await saved(content));

it.each([
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["a BOM", `\uFEFF${CLEAN}`],
  ["a BOM before a comment", `\uFEFF# Mine\n\n${CLEAN}`],
  ["double quotes", CLEAN.replace(/=(.+)/g, '="$1"')],
  ["single quotes", CLEAN.replace(/=(.+)/g, "='$1'")],
  ["export", CLEAN.replace(/^(?=.)/gm, "export ")],
  ["spaces", CLEAN.replace(/(.+)=(.+)/g, "  $1 =\t$2\u00a0")],
  ["comments", CLEAN.replaceAll("\n", ' # "why", for ${us}\n')],
  ["TRUE", CLEAN.replace("true", "TRUE")],
  ["names in lower case", CLEAN.replace(/^\w+/gm, (name) => name.toLowerCase())],
  ["a line that a later one overrides", `PORT=1\n${CLEAN}`],
])("reads a file with %s", async (_name, content) => {
  const expected = { PORT: 8080, METRICS_ENABLED: true, NETWORK_PASSPHRASE: TESTNET };
  expect(readSettings(await read(content))).toMatchObject(expected);
});

it("keeps what quotes protect", async () => {
  const lines = ['A="x#y"', "B='${x}'", 'C="Acme, Inc." <a@example.com>', "D=pa$$=", "E= # none"];
  expect(await read(lines.join("\n"))).toEqual({
    ...{ A: "x#y", B: "${x}", C: '"Acme, Inc." <a@example.com>' },
    ...{ D: "pa$$=", E: "" },
  });
});

it.each([
  ["JWT_SECRET hunter2", "is not NAME=value"],
  ["set JWT_SECRET=hunter2", "is not NAME=value"],
  ["hunter2", "is not NAME=value"],
  ['JWT_SECRET="hunter2', "opens a quote"],
  ['JWT_SECRET="hunter2";', "opens a quote"],
  ["JWT_SECRET=“hunter2”", "has curly quotes"],
  ["JWT_SECRET=hunter2#more", "has a #"],
  ["JWT_SECRET=#hunter2", "has a #"],
  ["ADMIN_TOKEN=$(openssl rand -hex 32)", "has ${…} or $(…)"],
  ['DATABASE_URL="postgres://${USER}:hunter2@db"', "has ${…} or $(…)"],
])("refuses %s by its line's number, without quoting it", async (line, cause) => {
  const { message } = await read(`${CLEAN}${line}\nHOST="localhost"`).catch((error) => error);
  expect(message).toContain(`line 4 ${cause}`);
  expect(message).not.toContain("hunter2");
});

it.each([
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["UTF-16 with no BOM", Buffer.from(CLEAN, "utf16le").swap16()],
  ["Latin-1", Buffer.from("APP_NAME=Café", "latin1")],
])("refuses a file in %s", async (_name, bytes) => {
  await expect(read(bytes)).rejects.toThrow("Save it as UTF-8");
});

it("says why a .env cannot be read", async () => {
  const folder = join(await scratchFolder(), ".env");
  await mkdir(folder);
  expect(() => readEnvFile(folder)).toThrow(/Cannot read .*directory/);
});

it("has an example that is valid with its comments taken out too", async () => {
  const example = await readFile(".env.example", "utf8");
  const { POSTGRES_PASSWORD, ...given } = await read(example.replace(/^# (?=[A-Z_]+=)/gm, ""));
  expect(POSTGRES_PASSWORD).toBe("");
  expect(Object.keys(settingsSchema.shape)).toEqual(expect.arrayContaining(Object.keys(given)));
  expect(readSettings(given).TRUST_PROXY).toBe(1);
});

async function startTestnet() {
  const chain = new LocalChain({ passphrase: TESTNET });
  const [rpc, providers] = await Promise.all([serveRpc(chain), startProviders()]);
  onTestFinished(() => Promise.all([rpc.close(), providers.close()]));
  return { chain, rpcUrl: rpc.url, providers };
}

/** The real command, in `folder`, with `settings` as its .env and stand-ins for the providers. */
async function serveWith(settings, folder, { providers }) {
  await writeFile(join(folder, ".env"), settings);
  const { RESEND_BASE_URL, TWILIO_BASE_URL } = providers.settings;
  const options = { HOST: "127.0.0.1", PORT: "0", RESEND_BASE_URL, TWILIO_BASE_URL };
  return startServer(options, [], folder);
}

const followedTo = async (api) => (await api.expectOk("GET", "/health/indexer")).cursorLedger;

it("starts on every setting that Novatip documents", { timeout }, async () => {
  const world = await startTestnet();
  const token = "CBIELTK6YBZJU5UP2WWQEUCYKLPU6AUNZ2BQ4WWFEIE3USCIHMXQDAMA";
  const { contractId } = new TipSplitter(world.chain, { token, generation: "B" });
  const { DATABASE_URL = "", DATA_DIR } = await freshStorage();
  const novatips = await openDatabase({ DATABASE_URL, DATA_DIR });
  await sql`create table "IndexerCursor" (id integer)`.execute(novatips.db).finally(novatips.close);
  const settings = `
    DATABASE_URL="${DATABASE_URL && `${DATABASE_URL}?schema=public`}"
    JWT_SECRET=${"j".repeat(32)}
    TIP_SPLITTER_CONTRACT_ID=${contractId}
    WEBHOOK_ENCRYPTION_KEY=${"01".repeat(32)}
    JWT_EXPIRES_IN=7d
    PORT=3001
    HOST=0.0.0.0
    NODE_ENV=production
    TRUST_PROXY=1
    REDIS_URL=redis://127.0.0.1:${await freePort()}
    STELLAR_NETWORK=testnet
    SOROBAN_RPC_URL=${world.rpcUrl}
    HORIZON_URL=${world.rpcUrl}
    NETWORK_PASSPHRASE="${TESTNET}"
    USDC_CONTRACT_ID=${token}
    INDEXER_START_LEDGER=0
    INDEXER_RPC_TIMEOUT_MS=5000
    INDEXER_POLL_INTERVAL_MS=6000
    INDEXER_POLL_LIMIT=200
    CREATOR_SLUG_HOLD_DAYS=90
    PLACEHOLDER_CREATOR_RETENTION_DAYS=30
    PLACEHOLDER_CREATOR_PRUNE_BATCH_SIZE=500
    PLACEHOLDER_CREATOR_PRUNE_INTERVAL_MINUTES=60
    MAX_WEBHOOKS_PER_CREATOR=5
    WEBHOOK_ALLOW_PRIVATE_HOSTS=false
    WEBHOOK_DELIVERY_CONCURRENCY=10
    WEBHOOK_TIMEOUT_MS=5000
    WEBHOOK_MAX_BODY_SIZE=1024
    WEBHOOK_MAX_PAYLOAD_SIZE=2048
    WEBHOOK_DELIVERY_RETENTION_DAYS=30
    WEBHOOK_DELIVERY_FAILURE_RETENTION_DAYS=90
    NOTIFICATION_RETENTION_DAYS=90
    WEBHOOK_DELIVERY_PRUNE_BATCH_SIZE=500
    WEBHOOK_DELIVERY_PRUNE_INTERVAL_MINUTES=60
    RESEND_API_KEY=
    EMAIL_FROM=tips@novatip.xyz
    EMAIL_MAX_PER_CREATOR_PER_HOUR=10
    RATE_LIMIT_MAX=100
    RATE_LIMIT_WINDOW=1 minute
    AUTH_CHALLENGE_RATE_LIMIT=5
    AUTH_VERIFY_RATE_LIMIT=5
    QR_RATE_LIMIT=10
    APP_BASE_URL=http://localhost:3000
    API_BASE_URL=http://localhost:3001
    CORS_ALLOWED_ORIGINS=
    METRICS_ENABLED=false
    METRICS_TOKEN=
    DATA_DIR=${DATA_DIR}`;

  const api = await serveWith(settings, await scratchFolder(), world);
  await expect.poll(() => followedTo(api)).toBe(world.chain.latestLedger);
  expect(api.output).toContain("This is Novatip's database");
  const { token: jwt } = await api.signIn();
  const { user } = await api.expectOk("GET", "/auth/me", { token: jwt });
  expect(user.exp - user.iat).toBe(7 * 86_400);
});

it("starts on every setting that ILN documents", { timeout }, async () => {
  const world = await startTestnet();
  const { TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN, TWILIO_FROM_NUMBER } = world.providers.settings;
  const settings = `
    RESEND_API_KEY=${world.providers.settings.RESEND_API_KEY}
    NOTIFICATIONS_RPC_URL=${world.rpcUrl}
    NOTIFICATIONS_CONTRACT_ID=${new InvoiceContract(world.chain).contractId}
    NOTIFICATIONS_NETWORK_PASSPHRASE=${TESTNET}
    PORT=4001
    API_BASE_URL=https://invoices.example
    NOTIFICATIONS_DB_PATH=state/notifications.sqlite
    RESEND_FROM_EMAIL=no-reply@invoice-liquidity.network
    NOTIFICATIONS_POLL_INTERVAL_MS=30000
    NOTIFICATIONS_START_LEDGER=0
    DUE_WARNING_HOURS=48
    RATE_LIMIT_PER_USER=60
    RATE_LIMIT_PER_CHANNEL=200
    RATE_LIMIT_WINDOW_MS=60000
    TWILIO_ACCOUNT_SID=${TWILIO_ACCOUNT_SID}
    TWILIO_AUTH_TOKEN=${TWILIO_AUTH_TOKEN}
    TWILIO_FROM_NUMBER=${TWILIO_FROM_NUMBER}
    SMS_RATE_LIMIT_MAX=10
    SMS_RATE_LIMIT_WINDOW_MS=3600000
    NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS=8
    NOTIFICATIONS_RECIPIENT_KEY=${Buffer.alloc(32, 251).toString("base64")}
    NOTIFICATIONS_RECIPIENT_KEY_PREVIOUS=
    NOTIFICATIONS_WS_AUTH_TOKEN=a-shared-token`;

  const folder = await scratchFolder();
  const api = await serveWith(settings, folder, world);
  await expect.poll(() => followedTo(api)).toBe(world.chain.latestLedger);
  expect(await api.expectOk("GET", "/health", { root: true })).toEqual({ status: "ok" });
  const { channels } = await api.expectOk("GET", "/health/channels");
  expect(channels.map(({ status }) => status)).toEqual(["ok", "ok", "ok"]);
  expect(await readdir(join(folder, "state"))).toContain("postgres");
});

it("does not serve in production before TRUST_PROXY is given, but still migrates", async () => {
  const { environment, rpc } = await startWorld();
  onTestFinished(() => rpc.close());
  const keys = { JWT_SECRET: "j".repeat(32), ENCRYPTION_KEY: "01".repeat(32) };
  const production = { ...environment, ...keys, NODE_ENV: "production" };

  expect(await runCommand(["serve"], production).ended).toEqual({
    code: 1,
    output: expect.stringContaining("TRUST_PROXY is required in production"),
  });
  expect((await runCommand(["migrate"], production).ended).code).toBe(0);
});
