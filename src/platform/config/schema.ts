import { z } from "zod";
import {
  baseUrl,
  contractId,
  days,
  duration,
  flag,
  httpUrl,
  integer,
  key,
  listOf,
  minutes,
  oneOf,
  text,
} from "./values.ts";

const server = {
  NODE_ENV: oneOf("development", "production", "test")
    .prefault("development")
    .describe("`production` never starts the sandbox unasked, and limits CORS to a list."),
  HOST: text.prefault("0.0.0.0").describe("The address to listen on."),
  PORT: integer(0, 65535).prefault("3001").describe("The port to listen on; 0 picks a free one."),
  APP_BASE_URL: baseUrl
    .optional()
    .describe("Where people open the app. Wallets sign its host. Default: `API_BASE_URL`."),
  API_BASE_URL: baseUrl
    .optional()
    .describe("Where this server is reached from outside. Default: `http://localhost:PORT`."),
  CORS_ALLOWED_ORIGINS: listOf(baseUrl)
    .optional()
    .describe("Origins that browsers may call from, in production. Default: `APP_BASE_URL`."),
  TRUST_PROXY: integer(0, 10)
    .prefault("0")
    .describe("How many proxies stand in front, each adding to `X-Forwarded-For`."),
  REQUEST_TIMEOUT_MS: integer(1)
    .prefault("10000")
    .describe("How long a client may take to send its request."),
  CONNECTION_TIMEOUT_MS: integer(1)
    .prefault("60000")
    .describe("How long a connection may stay silent."),
  LOG_LEVEL: oneOf("debug", "info", "warn", "error", "silent")
    .prefault("info")
    .describe("`debug`, `info`, `warn`, `error` or `silent`."),
  METRICS_ENABLED: flag.prefault("false").describe("Serves Prometheus metrics at `/metrics`."),
  METRICS_TOKEN: text
    .optional()
    .describe("The bearer token for `/metrics`. Without it, only direct private callers get in."),
  BUILD_COMMIT: text.prefault("unknown").describe("Shown by `/health/version`."),
};

const storage = {
  DATABASE_URL: z
    .url({ protocol: /^postgres(ql)?$/, error: "must be a postgres:// URL" })
    .optional()
    .describe("PostgreSQL 15 or newer. Without it, the database is embedded, in `DATA_DIR`."),
  DATA_DIR: text.prefault("./data").describe("Holds the embedded database and generated secrets."),
  ENCRYPTION_KEY: key
    .optional()
    .describe("Encrypts secrets and destinations: 32 bytes in hex or base64. Generated if unset."),
  ENCRYPTION_KEY_PREVIOUS: key
    .optional()
    .describe("The former key, while stored values still need it."),
};

const signIn = {
  JWT_SECRET: text
    .min(32, "must be at least 32 characters")
    .optional()
    .describe("Signs sessions: at least 32 characters. Generated if unset."),
  JWT_EXPIRES_IN: duration
    .refine((lifetime) => lifetime >= 1000, "must be at least a second, with a unit, such as 7d")
    .prefault("7d")
    .describe("How long a session lasts."),
};

const chain = {
  STELLAR_NETWORK: oneOf("testnet", "mainnet", "local")
    .prefault("testnet")
    .describe("`testnet`, `mainnet` or `local`. Sets the defaults of the next three."),
  SOROBAN_RPC_URL: listOf(httpUrl)
    .optional()
    .describe("Stellar RPC. List several, with commas, for failover. Required on Mainnet."),
  NETWORK_PASSPHRASE: text.optional().describe("The network's passphrase."),
  USDC_CONTRACT_ID: contractId
    .optional()
    .describe("The token that totals count. Default: the network's USDC."),
  TIP_SPLITTER_CONTRACT_ID: contractId
    .optional()
    .describe("The tip-splitter contract to follow. Turns tips on."),
  INDEXER_START_LEDGER: integer(0)
    .prefault("0")
    .describe("Where a first run starts; 0 is the oldest ledger that the node has."),
  INDEXER_POLL_INTERVAL_MS: integer(1)
    .prefault("500")
    .describe("The time from one poll to the next once caught up. There is no wait while behind."),
  INDEXER_POLL_LIMIT: integer(1, 10000).prefault("2000").describe("Events per page."),
  INDEXER_RPC_TIMEOUT_MS: integer(1).prefault("15000").describe("The deadline of one RPC call."),
};

const creators = {
  CREATOR_SLUG_HOLD_DAYS: days
    .prefault("90")
    .describe("How long a slug that was given up is kept from others; 0 frees it at once."),
};

const delivery = {
  DELIVERY_RETRY_SCHEDULE: listOf(duration)
    .prefault("1m,5m,15m,1h,3h,6h,12h")
    .describe("The waits between attempts. Each is stretched by up to a tenth, at random."),
  WEBHOOK_TIMEOUT_MS: integer(1, 120_000)
    .prefault("5000")
    .describe("The deadline of one attempt, from DNS to the last byte."),
  WEBHOOK_DELIVERY_CONCURRENCY: integer(1, 10_000)
    .prefault("512")
    .describe("Requests in flight per process."),
  WEBHOOK_ENDPOINT_CONCURRENCY: integer(1, 10_000)
    .prefault("16")
    .describe("Requests in flight per endpoint, over all processes."),
  WEBHOOK_MAX_BODY_SIZE: integer(0, 65_536)
    .prefault("1024")
    .describe("Bytes of each answer that are read and logged."),
  WEBHOOK_ALLOW_PRIVATE_HOSTS: flag
    .prefault("false")
    .describe("Allows `http:` and private addresses. Any user can then reach your network."),
  MAX_WEBHOOKS_PER_CREATOR: integer(0).prefault("5").describe("0 lifts the limit."),
};

const retention = {
  WEBHOOK_DELIVERY_RETENTION_DAYS: days
    .prefault("30")
    .describe("How long successful deliveries and attempts are kept; 0 keeps them."),
  WEBHOOK_DELIVERY_FAILURE_RETENTION_DAYS: days
    .prefault("90")
    .describe("The same for failed ones, which can be sent again for as long as they are kept."),
  NOTIFICATION_RETENTION_DAYS: days
    .prefault("90")
    .describe("The same for events. One is also kept for as long as any delivery of it."),
  WEBHOOK_DELIVERY_PRUNE_BATCH_SIZE: integer(1, 100_000)
    .prefault("2000")
    .describe("Rows per delete."),
  WEBHOOK_DELIVERY_PRUNE_INTERVAL_MINUTES: minutes
    .prefault("60")
    .describe("The wait after a pass that left nothing to delete."),
};

/** Every setting, under the heading that it has in docs/settings.md. */
export const settingGroups = {
  Server: server,
  Storage: storage,
  "Sign-in": signIn,
  Chain: chain,
  Creators: creators,
  Delivery: delivery,
  Retention: retention,
};

export const settingsSchema = z.object({
  ...server,
  ...storage,
  ...signIn,
  ...chain,
  ...creators,
  ...delivery,
  ...retention,
});

export type SettingName = keyof typeof settingsSchema.shape;

/** The names that the services we replace gave to the same settings. */
export const aliases: Partial<Record<SettingName, string[]>> = {
  BUILD_COMMIT: ["GIT_COMMIT"],
  ENCRYPTION_KEY: ["WEBHOOK_ENCRYPTION_KEY", "NOTIFICATIONS_RECIPIENT_KEY"],
  ENCRYPTION_KEY_PREVIOUS: ["NOTIFICATIONS_RECIPIENT_KEY_PREVIOUS"],
};
