import { constants, existsSync } from "node:fs";
import { access } from "node:fs/promises";
import { dirname, resolve, sep } from "node:path";
import { migrations } from "../../../app/migrations.ts";
import { NOVATIP_TABLES } from "../../../app/novatip-tables.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { asFault, fault, ok, warning, type Finding } from "../../../platform/health/check.ts";
import type { Stored } from "./stored.ts";

const OLDEST_POSTGRES = 15;

export async function checkDatabase(settings: Settings, stored?: Stored): Promise<Finding[]> {
  const folder = resolve(settings.DATA_DIR);
  if (!stored) {
    return access(nearestExisting(folder) + sep, constants.W_OK).then(
      () => [ok(`There is none yet. The first start makes an embedded one in ${folder}.`)],
      asFault("Set DATA_DIR to a folder that this user can write to."),
    );
  }
  const place = settings.DATABASE_URL ? "at DATABASE_URL" : `embedded in ${folder}`;
  return [
    ok(`PostgreSQL ${stored.server.version} answers, ${place}.`),
    ...checkServer(stored),
    checkMigrations(stored),
  ];
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function* checkServer({ server, isNovatips }: Stored): Generator<Finding> {
  if (server.version < OLDEST_POSTGRES) {
    yield fault("It is too old.", `Upgrade to PostgreSQL ${OLDEST_POSTGRES} or newer.`);
  }
  if (server.encoding !== "UTF8") {
    yield fault(`Its encoding is ${server.encoding}.`, "Create the database with encoding UTF8.");
  }
  if (server.isStandby) {
    yield fault("It is a read-only standby.", "Point DATABASE_URL at the primary.");
  }
  if (!server.mayCreate) {
    yield fault(
      "This user may not create tables, which each start does.",
      "Make it the database's owner, or grant it CREATE on the schema.",
    );
  }
  if (isNovatips) yield warning(NOVATIP_TABLES.text, NOVATIP_TABLES.fix);
}

function checkMigrations({ migrations: applied }: Stored): Finding {
  const known = migrations.map(({ name }) => name);
  const newer = applied.filter((name) => !known.includes(name));
  const missing = known.filter((name) => !applied.includes(name));
  if (newer.length > 0) {
    return fault(
      `A newer release wrote it (it has ${newer.join(", ")}).`,
      "Upgrade Ledgerbell, or restore a backup from before that release.",
    );
  }
  if (applied.length === 0) return ok("It holds no data yet. The first start makes the tables.");
  if (missing.length === 0) return ok("Its tables are up to date.");
  return warning(
    `The next start applies these migrations: ${missing.join(", ")}.`,
    "Make a backup with the release that you are leaving, then run `ledgerbell migrate`.",
  );
}
