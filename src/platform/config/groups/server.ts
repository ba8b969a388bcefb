import { z } from "zod";
import { baseUrl, duration, flag, integer, key, listOf, oneOf, text } from "../values.ts";

/** A name that we do not know, such as `staging`, gets the safer defaults. */
export function modeOf(name: string): "development" | "test" | "production" {
  return name === "development" || name === "test" ? name : "production";
}

export const server = {
  NODE_ENV: text
    .toLowerCase()
    .transform(modeOf)
    .prefault("development")
    .describe(
      "Any value but `development` and `test` counts as production: no sandbox unasked, and CORS by a list.",
    ),
  HOST: text.prefault("0.0.0.0").describe("The address to listen on."),
  PORT: integer(0, 65535)
    .prefault("3001")
    .describe(
      "The port to listen on; 0 picks a free one. With only invoices on, the default is 4001.",
    ),
  APP_BASE_URL: baseUrl
    .optional()
    .describe("Where people open the app. Wallets sign its host. Default: `API_BASE_URL`."),
  API_BASE_URL: baseUrl
    .optional()
    .describe(
      "Where this server is reached from outside. Required with mail. Default: `http://localhost:PORT`.",
    ),
  CORS_ALLOWED_ORIGINS: listOf(baseUrl)
    .optional()
    .describe("Origins that browsers may call from, in production. Default: `APP_BASE_URL`."),
  TRUST_PROXY: integer(0, 10)
    .prefault("0")
    .describe(
      "How many proxies stand in front, each adding to `X-Forwarded-For`. Required with `NODE_ENV=production`.",
    ),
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

export const DEFAULT_POOL_SIZE = 10;

export const storage = {
  DATABASE_URL: z
    .url({ protocol: /^postgres(ql)?$/, error: "must be a postgres:// URL" })
    .optional()
    .describe(
      "PostgreSQL 15 or newer; takes `sslmode`, `sslrootcert` and `schema`. Without it, the database is embedded, in `DATA_DIR`.",
    ),
  DATABASE_POOL_SIZE: integer(3, 1000)
    .prefault(String(DEFAULT_POOL_SIZE))
    .describe(
      "The most connections that a process opens to `DATABASE_URL`, beside one to listen. Requests may use half.",
    ),
  DATA_DIR: text.prefault("./data").describe("Holds the embedded database and generated secrets."),
  ENCRYPTION_KEY: key
    .optional()
    .describe("Encrypts secrets and destinations: 32 bytes in hex or base64. Generated if unset."),
  ENCRYPTION_KEY_PREVIOUS: key
    .optional()
    .describe("The former key, while stored values still need it."),
};

export const access = {
  JWT_SECRET: text
    .min(32, "must be at least 32 characters")
    .optional()
    .describe("Signs sessions: at least 32 characters. Generated if unset."),
  JWT_EXPIRES_IN: duration
    .refine((lifetime) => lifetime >= 1000, "must be at least a second, with a unit, such as 7d")
    .prefault("7d")
    .describe("How long a session lasts."),
  ADMIN_TOKEN: text
    .min(16, "must be at least 16 characters")
    .optional()
    .describe("The bearer token of the operator, and of a trusted app. Generated if unset."),
};
