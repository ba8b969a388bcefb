import { dirname } from "node:path";
import { z } from "zod";
import { isInvoicesAlone } from "../platform/config/contracts.ts";
import { modeOf } from "../platform/config/groups/server.ts";
import { networkDefaults, networkOf } from "../platform/config/networks.ts";
import { engineSettings } from "../platform/config/schema.ts";
import type { Environment, SettingName, Settings } from "../platform/config/settings.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { products } from "./products.ts";

/** Every setting, under the heading that it has in docs/settings.md. */
export const settingGroups: Record<string, Record<string, z.ZodType>> = {
  ...engineSettings,
  ...Object.fromEntries(
    products.flatMap(({ title, settings }) => (settings ? [[title, settings]] : [])),
  ),
};

export const settingsSchema = z.object(
  Object.fromEntries(Object.values(settingGroups).flatMap((group) => Object.entries(group))),
);

/** The names that the services we replace gave to the same settings. */
export const aliases: Partial<Record<SettingName, string[]>> = {
  BUILD_COMMIT: ["GIT_COMMIT"],
  EMAIL_FROM: ["RESEND_FROM_EMAIL"],
  ENCRYPTION_KEY: ["WEBHOOK_ENCRYPTION_KEY", "NOTIFICATIONS_RECIPIENT_KEY"],
  ENCRYPTION_KEY_PREVIOUS: ["NOTIFICATIONS_RECIPIENT_KEY_PREVIOUS"],
  INDEXER_POLL_INTERVAL_MS: ["NOTIFICATIONS_POLL_INTERVAL_MS"],
  NETWORK_PASSPHRASE: ["NOTIFICATIONS_NETWORK_PASSPHRASE"],
  SOROBAN_RPC_URL: ["NOTIFICATIONS_RPC_URL"],
};

export class BadSettings extends OperatorError {
  readonly problems: string[];

  constructor(problems: string[]) {
    super(["These settings need fixing:", ...problems].join("\n  - "));
    this.problems = problems;
  }
}

/** Throws one error that names every bad or missing setting, and never a value: it may be secret. */
export function readSettings(environment: Environment): Settings {
  const problems: string[] = [];
  const given: Environment = {};
  const spelling: Environment = {};

  for (const name of Object.keys(settingsSchema.shape) as SettingName[]) {
    const used = [name, ...(aliases[name] ?? [])].filter((each) => environment[each]?.trim());
    const values = new Set(used.map((each) => environment[each]?.trim()));
    if (values.size > 1) problems.push(`${used.join(" and ")} name one setting, but differ`);
    if (values.size > 0) [given[name]] = values;
    spelling[name] = used[0] ?? name;
  }

  const values = { ...defaultsFrom(given), ...given };
  const parsed = settingsSchema.safeParse(values);
  for (const { path, message } of parsed.error?.issues ?? []) {
    const name = String(path[0]);
    // A bad value that another setting borrowed is reported once, where it was given.
    if (name in given) problems.push(`${spelling[name] ?? name} ${message}`);
  }
  problems.push(...missingFrom(values));
  if (given.RESEND_API_KEY && given.SMTP_URL) {
    problems.push("RESEND_API_KEY and SMTP_URL are two routes for mail: set only one");
  }

  if (!parsed.success || problems.length > 0) throw new BadSettings([...new Set(problems)]);
  return parsed.data as unknown as Settings;
}

/**
 * What a server must not start with, though a command such as `backup` may. With each of these it
 * would look healthy to its operator and fail its users.
 */
export function servingProblems(environment: Environment, settings: Settings): string[] {
  const given = (name: SettingName): string | undefined =>
    environment[name]?.trim().toLowerCase() || undefined;
  const { API_BASE_URL: api, APP_BASE_URL: app } = settings;
  const servesTheApp = api === app || !given("API_BASE_URL");
  const problems: [applies: unknown, problem: string][] = [
    [
      given("NODE_ENV") === "production" && !given("TRUST_PROXY"),
      "TRUST_PROXY is required in production: set it to the number of proxies in front of this " +
        "server, which is usually 1, or to 0 if callers reach it directly",
    ],
    [
      (settings.RESEND_API_KEY ?? settings.SMTP_URL) && !given("API_BASE_URL"),
      "API_BASE_URL is required with RESEND_API_KEY or SMTP_URL, as the links in mail begin with " +
        "it: set it to where people reach this server, such as https://tips.example.com",
    ],
    [
      servesTheApp && new URL(app).pathname !== "/",
      `${given("API_BASE_URL") ? "API_BASE_URL" : "APP_BASE_URL"} must have no path, as the web ` +
        "app works only at the root of a host: give it one of its own, such as https://tips.example.com",
    ],
    [
      !servesTheApp && api.endsWith("/api/v1"),
      "API_BASE_URL must not end in /api/v1, which is added to it",
    ],
  ];
  return problems.filter(([applies]) => applies).map(([, problem]) => problem);
}

function defaultsFrom(given: Environment): Environment {
  const network = given.STELLAR_NETWORK ?? networkOf(given.NETWORK_PASSPHRASE) ?? "testnet";
  const port = given.PORT ?? (isInvoicesAlone(given) ? "4001" : "3001");
  const api = given.API_BASE_URL ?? `http://localhost:${port}`;
  const app = given.APP_BASE_URL ?? api;
  return {
    ...networkDefaults[network.toLowerCase()],
    STELLAR_NETWORK: network,
    PORT: port,
    DATA_DIR: given.NOTIFICATIONS_DB_PATH && dirname(given.NOTIFICATIONS_DB_PATH),
    API_BASE_URL: api,
    APP_BASE_URL: app,
    CORS_ALLOWED_ORIGINS: app,
  };
}

function missingFrom(values: Environment): string[] {
  const network = values.STELLAR_NETWORK?.toLowerCase();
  const mode = modeOf(values.NODE_ENV?.toLowerCase() ?? "development");
  const sharedProduction = mode === "production" && values.DATABASE_URL;
  const twilio = values.TWILIO_ACCOUNT_SID ?? values.TWILIO_AUTH_TOKEN ?? values.TWILIO_FROM_NUMBER;
  const requirements: [SettingName, unknown, string][] = [
    ["SOROBAN_RPC_URL", network === "mainnet", "on Mainnet"],
    [
      "USDC_CONTRACT_ID",
      network === "local" && values.TIP_SPLITTER_CONTRACT_ID,
      "on a local network",
    ],
    // Generated keys would differ between processes, and vanish with a container.
    ["JWT_SECRET", sharedProduction, "in production with DATABASE_URL"],
    ["ENCRYPTION_KEY", sharedProduction, "in production with DATABASE_URL"],
    ["EMAIL_FROM", values.RESEND_API_KEY ?? values.SMTP_URL, "with RESEND_API_KEY or SMTP_URL"],
    ["TWILIO_ACCOUNT_SID", twilio, "with the other Twilio settings"],
    ["TWILIO_AUTH_TOKEN", twilio, "with the other Twilio settings"],
    ["TWILIO_FROM_NUMBER", twilio, "with the other Twilio settings"],
  ];
  return requirements
    .filter(([name, applies]) => applies && values[name] === undefined)
    .map(([name, , when]) => `${name} is required ${when}`);
}
