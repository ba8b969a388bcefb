import { expect, it } from "vitest";
import { isTrial } from "../../src/app/products.ts";
import { readSettings, servingProblems } from "../../src/app/settings.ts";

const contract = "CCKPD2MPAYQYCL7QJKUMJHTEJWNHSIP7BZYIZBRO3C4DM4VHZKL6VBRL";

function problemsWith(environment) {
  try {
    readSettings(environment);
    return [];
  } catch (error) {
    return error.message.split("\n  - ").slice(1);
  }
}

it("reads values as people type them, and blank ones as unset", () => {
  expect(
    readSettings({
      PORT: " 8080 ",
      HOST: "",
      METRICS_ENABLED: "TRUE",
      STELLAR_NETWORK: "Mainnet",
      SOROBAN_RPC_URL: "https://a.example/key, https://b.example,",
      TIP_SPLITTER_CONTRACT_ID: contract.toLowerCase(),
      DELIVERY_RETRY_SCHEDULE: "30s, 2 minutes,1H",
      APP_BASE_URL: "https://tips.example/",
    }),
  ).toMatchObject({
    PORT: 8080,
    HOST: "0.0.0.0",
    METRICS_ENABLED: true,
    NETWORK_PASSPHRASE: "Public Global Stellar Network ; September 2015",
    SOROBAN_RPC_URL: ["https://a.example/key", "https://b.example"],
    TIP_SPLITTER_CONTRACT_ID: contract,
    DELIVERY_RETRY_SCHEDULE: [30_000, 120_000, 3_600_000],
    APP_BASE_URL: "https://tips.example",
    API_BASE_URL: "http://localhost:8080",
  });
});

it("names each bad or missing setting once, and repeats no value", () => {
  const problems = problemsWith({
    NODE_ENV: "production",
    DATABASE_URL: "mysql://root:hunter2@db/app",
    STELLAR_NETWORK: "mainnet",
    API_BASE_URL: "hunter2",
    DELIVERY_RETRY_SCHEDULE: "soon,later",
    WEBHOOK_TIMEOUT_MS: "1.5",
  });
  expect(problems.map((problem) => problem.split(" ")[0]).sort()).toEqual([
    "API_BASE_URL",
    "DATABASE_URL",
    "DELIVERY_RETRY_SCHEDULE",
    "ENCRYPTION_KEY",
    "JWT_SECRET",
    "SOROBAN_RPC_URL",
    "WEBHOOK_TIMEOUT_MS",
  ]);
  expect(problems.join()).not.toContain("hunter2");
});

it("takes a setting under its other name, and refuses two that disagree", () => {
  const key = "ab".repeat(32);
  expect(readSettings({ WEBHOOK_ENCRYPTION_KEY: key }).ENCRYPTION_KEY).toBe(key);
  expect(problemsWith({ WEBHOOK_ENCRYPTION_KEY: "short" })).toEqual([
    expect.stringMatching(/^WEBHOOK_ENCRYPTION_KEY must be 32 bytes/),
  ]);
  expect(problemsWith({ WEBHOOK_ENCRYPTION_KEY: key, ENCRYPTION_KEY: "cd".repeat(32) })).toEqual([
    "ENCRYPTION_KEY and WEBHOOK_ENCRYPTION_KEY name one setting, but differ",
  ]);
});

it("takes any NODE_ENV, and gives one that it does not know the defaults of production", () => {
  const staging = readSettings({ NODE_ENV: "Staging" });
  expect([staging.NODE_ENV, isTrial(staging)]).toEqual(["production", false]);
  expect(problemsWith({ NODE_ENV: "staging", DATABASE_URL: "postgres://db/app" })).toHaveLength(2);
});

const mail = { SMTP_URL: "smtp://mail.example", EMAIL_FROM: "tips@example.com" };

it.each([
  [{ NODE_ENV: "production", TRUST_PROXY: " " }, "TRUST_PROXY is required in production"],
  [{ NODE_ENV: "production", TRUST_PROXY: "0" }, undefined],
  [mail, "API_BASE_URL is required"],
  [{ ...mail, API_BASE_URL: "http://localhost:3001/" }, undefined],
  [{ API_BASE_URL: "https://a.example/tips" }, "API_BASE_URL must have no path"],
  [{ APP_BASE_URL: "https://a.example/tips" }, "APP_BASE_URL must have no path"],
  [{ API_BASE_URL: "https://a.example/back", APP_BASE_URL: "https://a.example" }, undefined],
  [{ API_BASE_URL: "https://a.example/api/v1", APP_BASE_URL: "https://b.example" }, "not end in"],
])("judges whether a server may start with %j", (environment, problem) => {
  expect(servingProblems(environment, readSettings(environment))).toEqual(
    problem ? [expect.stringContaining(problem)] : [],
  );
});
