import { execFile } from "node:child_process";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { messageOf } from "../src/platform/operator-error.ts";
import { InvoiceContract } from "../src/sandbox/chain/invoice-contract.ts";
import { eachRound, median, millisecondsOf, ROUNDS, whole } from "./harness/compare.ts";
import { startReceiver } from "./harness/receiver.ts";
import { emptyDatabase, LEDGERBELL, onServer, setStage } from "./harness/stage.ts";
import { Site } from "./operations/site.ts";
import { BACKUP_FILE, COMMANDS, ROUTES } from "./operations/table.ts";

const SMALL = 1000;
/** Some routes use up one of a hundred creators with each call. */
const CALLS = Math.min(5 * ROUNDS, 45);
/** These have a benchmark of their own, or are timed through their commands. */
const ELSEWHERE = /\/(ws|analytics\/export|admin\/deliveries\/requeue|admin\/keys\/rotate)$/;
/** How `deliveries summary` exits when it has worked, and found some that failed. */
const SOME_FAILED = 3;

/** Every route and command, on small data and on large. What it cannot time, it lists. */
export async function operations(postgres: Postgres, scale: number): Promise<void> {
  const large = Math.max(SMALL, Math.ceil(250_000 * scale));
  const [stage, receiver] = [await setStage(), await startReceiver()];
  const { contractId } = new InvoiceContract(stage.chain);
  const settings = { ...stage.environment, NOTIFICATIONS_CONTRACT_ID: contractId };
  const siteOn = async (name: string): Promise<Site> =>
    new Site(
      { ...settings, ...receiver.trust, ...(await onServer(postgres, name)()) },
      receiver.url,
    );
  const sites = [await siteOn("small"), await siteOn("large")] as const;

  async function row(name: string, timesOn: (site: Site) => Promise<number[]>): Promise<void> {
    const [few, many] = [median(await timesOn(sites[0])), median(await timesOn(sites[1]))];
    const cells = [few, many].map((time) => `${time.toFixed(1)} ms`.padStart(11));
    console.log(`  ${name.padEnd(60)}${cells.join("")}  ratio ${(many / few).toFixed(2)}`);
  }

  try {
    await Promise.all([sites[0].open(SMALL), sites[1].open(large)]);
    console.log(`\nMedian times with ${whole(SMALL)} and with ${whole(large)} deliveries`);
    const documented = await documentedRoutes(sites[0]);
    const others = documented.filter((route) => !(route in ROUTES) && !ELSEWHERE.test(route));
    const reads = others.filter((route) => route.startsWith("GET"));
    const untimed = others.filter((route) => !reads.includes(route));
    for (const route of [...reads, ...Object.keys(ROUTES)]) {
      await row(route, (site) => timeRoute(site, route)).catch((error: unknown) =>
        untimed.push(messageOf(error)),
      );
    }

    await Promise.all(sites.map((site) => site.close()));
    for (const args of COMMANDS) {
      await row(args.map((arg) => basename(arg)).join(" "), ({ environment }) =>
        eachRound(() => timeCommand(args, environment)),
      );
    }
    await row("deliveries requeue --all, run once", async ({ environment }) => [
      await timeCommand(["deliveries", "requeue", "--all", "--operator", "me"], environment),
    ]);
    await row("restore", async ({ environment }) => {
      await timeCommand(["backup", BACKUP_FILE, "--force"], environment);
      return eachRound(async () => {
        const DATABASE_URL = await emptyDatabase(postgres);
        return timeCommand(["restore", BACKUP_FILE], { ...environment, DATABASE_URL });
      });
    });
    console.log(["  Not timed:", ...untimed].join("\n    "));
  } finally {
    await Promise.all(sites.map((site) => site.close()));
    receiver.close();
    await stage.close();
  }
}

async function documentedRoutes(site: Site): Promise<string[]> {
  const { paths } = await site.json<{ paths: Record<string, object> }>("GET /api/v1/openapi.json");
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
}

async function timeRoute(site: Site, route: string): Promise<number[]> {
  const times: number[] = [];
  for (let n = 0; n < CALLS; n++) {
    const call = await ROUTES[route]?.(site, n);
    times.push(await millisecondsOf(() => site.send(route, call)));
  }
  return times;
}

function timeCommand(args: string[], env: Environment): Promise<number> {
  return millisecondsOf(() =>
    promisify(execFile)(process.execPath, [fileURLToPath(LEDGERBELL), ...args], { env }).catch(
      (error: unknown) => {
        if ((error as { code: number }).code !== SOME_FAILED) throw error;
      },
    ),
  );
}
