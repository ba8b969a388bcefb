import { hasNovatipTables } from "../../app/novatip-tables.ts";
import { createRpc } from "../../app/rpc.ts";
import { readSettings } from "../../app/settings.ts";
import { openStorage } from "../../app/storage.ts";
import { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { SECOND, systemClock } from "../../platform/clock.ts";
import type { Environment, Settings } from "../../platform/config/settings.ts";
import { openDatabase } from "../../platform/database/database.ts";
import { createLog } from "../../platform/log.ts";
import { startLoop } from "../../platform/loop.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { figure, money } from "../../platform/words.ts";
import type { Reporter } from "../../tips/import/context.ts";
import { importNovatip, type Outcome } from "../../tips/import/novatip.ts";
import { checkKey } from "../../tips/import/secrets.ts";
import { Source } from "../../tips/import/source.ts";
import { table } from "../terminal/output.ts";

const UNFINISHED = 3;
const BETWEEN_PROGRESS_LINES = 2 * SECOND;

/** No message quotes an argument: either may be the URL, with its password. */
export async function importFrom(
  environment: Environment,
  service: string,
  url: string,
): Promise<number> {
  if (service.toLowerCase() !== "novatip") {
    throw new OperatorError(
      "Usage: ledgerbell import novatip DATABASE_URL, or ledgerbell import iln FILE",
    );
  }
  const settings = readSettings(environment);
  const contractId = settings.TIP_SPLITTER_CONTRACT_ID;
  if (contractId === undefined) {
    throw new OperatorError("Set TIP_SPLITTER_CONTRACT_ID to the contract that Novatip follows.");
  }
  await refuseNovatipAsTarget(settings);
  const source = await Source.open(url);
  try {
    await checkKey(source, settings);
    return conclude(await run(source, settings, contractId));
  } finally {
    await source.close();
  }
}

async function refuseNovatipAsTarget(settings: Settings): Promise<void> {
  if (settings.DATABASE_URL === undefined) return;
  const database = await openDatabase(settings);
  if (!(await hasNovatipTables(database.db).finally(() => database.close()))) return;
  throw new OperatorError(
    "The setting DATABASE_URL names a Novatip database, which an import only reads. Set it to a " +
      "new database, or remove it to use the embedded one. Nothing was changed.",
  );
}

async function run(source: Source, settings: Settings, contractId: string): Promise<Outcome> {
  const passphrase = settings.NETWORK_PASSPHRASE;
  const rpc = createRpc(settings);
  rpc.requireNetwork(passphrase);
  const reader = new TipSplitterReader({ rpc, contractId, passphrase });
  const storage = await openStorage(settings);
  const upkeep = storage.upkeep.map((job) => startLoop(job, createLog(settings)));
  try {
    const context = { ...storage, source, settings, clock: systemClock, report: terminal() };
    return await importNovatip(context, { contractId, reader });
  } finally {
    await Promise.all(upkeep.map((loop) => loop.stop()));
    await Promise.all([rpc.close(), storage.close()]);
  }
}

/** Notes go to standard output and progress to standard error, so that notes can be saved alone. */
function terminal(): Reporter {
  let shownAt = performance.now();
  return {
    progress(what, done, total) {
      if (done < total && performance.now() - shownAt < BETWEEN_PROGRESS_LINES) return;
      shownAt = performance.now();
      console.error(`${what}: ${figure(done)} of ${figure(total)}`);
    },
    note: (subject, text) => console.log(table([[`${subject}: ${text}`]]).join()),
  };
}

function conclude({ creators, tipCount, amount, differing, jarsWereRead }: Outcome): number {
  console.log(
    `\nCreators: ${figure(creators)}. Their tips: ${figure(tipCount)}, ` +
      `worth ${money(amount)}. Novatip's webhook logs are not copied.`,
  );
  console.log(
    differing === 0
      ? "Every creator's totals equal Novatip's."
      : `Creators whose totals differ from Novatip's: ${figure(differing)}. They are listed above.`,
  );
  if (!jarsWereRead) {
    console.log("Some jars were not read, and show as unregistered. Run this again to read them.");
  }
  return differing === 0 && jarsWereRead ? 0 : UNFINISHED;
}
