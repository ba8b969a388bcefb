import { productsOn } from "../../../app/products.ts";
import { createRpc } from "../../../app/rpc.ts";
import { BadSettings, readSettings, servingProblems } from "../../../app/settings.ts";
import { systemClock } from "../../../platform/clock.ts";
import type { Environment, Settings } from "../../../platform/config/settings.ts";
import { asFault, fault, type Finding, type Report } from "../../../platform/health/check.ts";
import { readEnvFile } from "../../terminal/environment.ts";
import { print, table, type Output } from "../../terminal/output.ts";
import { checkContracts } from "./contracts.ts";
import { checkDatabase } from "./database.ts";
import { checkKeys } from "./keys.ts";
import { checkNetwork } from "./network.ts";
import { checkMail, checkRedis, checkSms } from "./providers.ts";
import { checkSettings } from "./settings.ts";
import { readStored, type Stored } from "./stored.ts";

const SOME_ARE_FAULTS = 3;

export async function doctor(environment: Environment, options: Output): Promise<number> {
  const topics = Object.entries(await examine(environment, readEnvFile()));
  const findings = topics.flatMap(([topic, found]) => found.map((each) => ({ topic, ...each })));
  const count = (level: Finding["level"]): number =>
    findings.filter((finding) => finding.level === level).length;
  const [faults, warnings] = [count("fault"), count("warning")];

  print(options, { faults, warnings, findings }, [
    ...table(
      findings.flatMap((finding, index) => [
        [
          finding.topic === findings[index - 1]?.topic ? "" : finding.topic,
          finding.level,
          finding.text,
        ],
        ...(finding.level === "ok" ? [] : [["", "", `Fix: ${finding.fix}`]]),
      ]),
    ),
    "",
    `Faults: ${faults}. Warnings: ${warnings}. Nothing was changed or sent.`,
  ]);
  return faults > 0 ? SOME_ARE_FAULTS : 0;
}

/** Only reads: it makes no database or key, applies no migration, and sends no message. */
export async function examine(
  environment: Environment,
  envFile: Environment,
  clock = systemClock,
): Promise<Report> {
  let settings: Settings;
  try {
    settings = readSettings(environment);
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
    const fix = "Correct it in the environment or in .env. The other checks need valid settings.";
    return { Settings: error.problems.map((problem) => fault(`${problem}.`, fix)) };
  }

  let stored: Stored | undefined;
  const database = await readStored(settings, clock())
    .then((found) => checkDatabase(settings, (stored = found)))
    .catch(
      asFault(
        settings.DATABASE_URL
          ? "Check the host, database, user and password in DATABASE_URL, and that PostgreSQL runs."
          : "Run this as the server's user, with room in DATA_DIR for a copy of the database.",
      ),
    );
  const [chain, mail, sms, redis] = await Promise.all([
    examineChain(settings, stored),
    checkMail(settings),
    checkSms(settings),
    checkRedis(settings.REDIS_URL),
  ]);
  const report: Report = {
    Settings: [
      ...checkSettings(settings, envFile),
      ...servingProblems(environment, settings).map((problem) =>
        fault(
          `${problem}.`,
          "Set it in the environment or in .env. A server does not start until then.",
        ),
      ),
    ],
    Database: database,
    Keys: await checkKeys(settings, stored).catch(asFault("Run this as the server's user.")),
    ...chain,
    Mail: [mail],
    SMS: sms,
    Redis: redis,
  };
  for (const [topic, findings] of Object.entries(stored?.health ?? {})) {
    const own = report[topic];
    report[topic] = own ? [...own, ...findings.filter(({ level }) => level !== "ok")] : findings;
  }
  return report;
}

async function examineChain(settings: Settings, stored?: Stored): Promise<Report> {
  if (productsOn(settings).length === 0) return {};
  const { findings, ledgers } = await checkNetwork(settings, stored);
  const rpc = createRpc(settings);
  try {
    return { Network: findings, ...(await checkContracts({ settings, rpc, stored, ledgers })) };
  } finally {
    await rpc.close();
  }
}
