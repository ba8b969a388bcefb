import { baseUrl, flag, integer, listOf, oneOf, text } from "../values.ts";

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
