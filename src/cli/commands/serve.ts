import { createApp, type Role } from "../../app/app.ts";
import { hasNovatipTables, NOVATIP_TABLES } from "../../app/novatip-tables.ts";
import { ANY_PRODUCT, isTrial, productsOn } from "../../app/products.ts";
import { BadSettings, readSettings, servingProblems } from "../../app/settings.ts";
import { systemClock } from "../../platform/clock.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { createLog } from "../../platform/log.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { untilStopped } from "../terminal/until-stopped.ts";

export async function serve(environment: Environment, role: Role): Promise<void> {
  const settings = readSettings(environment);
  if (isTrial(settings)) {
    console.log("No contract and no DATABASE_URL are set, so this is the sandbox.\n");
    return (await import("./sandbox.ts")).sandbox(environment, {});
  }
  if (productsOn(settings).length === 0) {
    throw new OperatorError(`There is nothing to follow: set ${ANY_PRODUCT}.`);
  }
  if (role !== "all" && settings.DATABASE_URL === undefined) {
    throw new OperatorError("--role needs DATABASE_URL: the embedded database serves one process.");
  }
  const problems = servingProblems(environment, settings);
  if (problems.length > 0) throw new BadSettings(problems);

  const stopped = untilStopped();
  const log = createLog(settings);
  const app = await createApp({ settings, clock: systemClock, log }, role);
  try {
    if (await hasNovatipTables(app.engine.db)) {
      log.warn(`${NOVATIP_TABLES.text} ${NOVATIP_TABLES.fix}`);
    }
    await app.health.checkStart();
    log.info({ url: await app.start(), role }, "ready");
    await stopped;
    log.info("stopping");
  } finally {
    await app.close();
  }
}
