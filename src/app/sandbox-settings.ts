import { everyLimitAt } from "../platform/config/groups/limits.ts";
import type { Environment, Settings, SettingName } from "../platform/config/settings.ts";
import type { Cast } from "../sandbox/cast.ts";
import { readSettings } from "./settings.ts";

const HOST = "127.0.0.1";

/** A list of what may pass, so that no setting added later can lead a sandbox to something real. */
const FROM_ENVIRONMENT: SettingName[] = [
  "PORT",
  "LOG_LEVEL",
  "METRICS_ENABLED",
  "INDEXER_POLL_INTERVAL_MS",
  "INDEXER_POLL_LIMIT",
  "DELIVERY_RETRY_SCHEDULE",
  "WEBHOOK_TIMEOUT_MS",
  "WEBHOOK_DELIVERY_CONCURRENCY",
  "WEBHOOK_ENDPOINT_CONCURRENCY",
  "WEBHOOK_MAX_BODY_SIZE",
  "APP_NAME",
  "EMAIL_MAX_PER_CREATOR_PER_HOUR",
  "SMS_RATE_LIMIT_MAX",
];

export interface Wiring {
  dataDir: string;
  rpcUrl: string;
  passphrase: string;
  contractId: string;
  token: string;
  invoiceContractId?: string;
  providers: Environment;
  cast?: Cast;
}

export function sandboxSettings(environment: Environment, wiring: Wiring): Settings {
  const given = FROM_ENVIRONMENT.filter((name) => environment[name]?.trim());
  const named = {
    LOG_LEVEL: "silent",
    // The automatic tips would use these up in minutes, and a newcomer's own would bring nothing.
    EMAIL_MAX_PER_CREATOR_PER_HOUR: "1000",
    SMS_RATE_LIMIT_MAX: "1000",
    ...Object.fromEntries(given.map((name) => [name, environment[name]])),
    // The demo and a replay act for many wallets from one address.
    ...everyLimitAt(1_000_000),
    HOST,
    DATA_DIR: wiring.dataDir,
    STELLAR_NETWORK: "local",
    SOROBAN_RPC_URL: wiring.rpcUrl,
    NETWORK_PASSPHRASE: wiring.passphrase,
    TIP_SPLITTER_CONTRACT_ID: wiring.contractId,
    USDC_CONTRACT_ID: wiring.token,
    NOTIFICATIONS_CONTRACT_ID: wiring.invoiceContractId,
    WEBHOOK_ALLOW_PRIVATE_HOSTS: "true",
    ADMIN_TOKEN: wiring.cast?.adminToken,
    COLLECTOR_SECRET_KEY: wiring.cast?.collector.secret(),
    // Moving time should sign nobody out.
    JWT_EXPIRES_IN: "36500d",
    ...wiring.providers,
  };
  const url = `http://${HOST}:${readSettings(named).PORT}`;
  return readSettings({ ...named, API_BASE_URL: url, APP_BASE_URL: url });
}
