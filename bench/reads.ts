import { execFile, type ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { createSigner } from "fast-jwt";
import { Client, type Dispatcher } from "undici";
import { freePort } from "../scripts/free-port.ts";
import type { Postgres } from "../scripts/postgres.ts";
import { DAY } from "../src/platform/clock.ts";
import { everyLimitAt } from "../src/platform/config/groups/limits.ts";
import { startChild, stopChild } from "./harness/child.ts";
import { median, percentile, whole } from "./harness/compare.ts";
import { addCreators, slugOf, walletOf } from "./harness/creators.ts";
import { addHistories, type History } from "./harness/histories.ts";
import { untilListening } from "./harness/server.ts";
import { emptyDatabase, LEDGERBELL, setStage } from "./harness/stage.ts";

const WARM_UP = 200;
const SAMPLES = 1000;
const TARGETS = { ratio: 1.5, p99Ms: 10, exportMb: 50 };

/** `:deep` is a cursor nine tenths of the way down the list. */
const PATHS = [
  "/analytics/totals",
  "/analytics/timeseries",
  "/analytics/timeseries?days=365",
  "/analytics/top-supporters",
  "/analytics/recent",
  "/analytics/recent?cursor=:deep",
  "/analytics/collaborators",
  "/analytics/earnings",
  "/public/:slug/recent",
  "/creators/:slug",
  "/resolve/:slug",
  "/notifications",
  "/notifications?unread=true",
  "/notifications?cursor=:deep",
];

interface Caller extends History {
  get(path: string): Promise<Dispatcher.ResponseData["body"]>;
}

export async function reads(postgres: Postgres, scale: number): Promise<void> {
  const small = { slug: slugOf(0), tips: 1000 };
  const large = { slug: slugOf(1), tips: Math.ceil(1_000_000 * scale) };
  const stage = await setStage();
  const port = await freePort();
  const environment = {
    ...stage.environment,
    ...everyLimitAt(1_000_000),
    DATABASE_URL: await emptyDatabase(postgres),
    PORT: String(port),
  };
  await addCreators(environment, 2, "http://127.0.0.1");
  await addHistories(environment, [small, large]);

  const server = startChild(LEDGERBELL, ["serve", "--role", "api"], environment);
  const client = new Client(`http://127.0.0.1:${port}`);
  try {
    await untilListening(server, port);
    const key = stage.environment.JWT_SECRET ?? "";
    const [few, many] = [callerOf(client, key, small), callerOf(client, key, large)];
    // First, because the reads would grow the heap and leave the export room to hide in.
    await measureExport(server, few, many);
    console.log(
      `\nReads with ${whole(few.tips)} and ${whole(many.tips)} tips, from one client ` +
        `(targets: ratio ${TARGETS.ratio}, p99 ${TARGETS.p99Ms} ms)`,
    );
    for (const path of PATHS) await measureRead(path, few, many);
  } finally {
    await client.close();
    await stopChild(server);
    await stage.close();
  }
}

function callerOf(client: Client, key: string, history: History): Caller {
  const { slug } = history;
  const token = createSigner({ key, expiresIn: DAY })({ sub: slug, wallet: walletOf(slug) });
  const headers = { authorization: `Bearer ${token}` };
  return {
    ...history,
    async get(path) {
      const answer = await client.request({ method: "GET", path: `/api/v1${path}`, headers });
      if (answer.statusCode === 200) return answer.body;
      throw new Error(`${path} answered ${answer.statusCode}: ${await answer.body.text()}`);
    },
  };
}

/** The two take turns, so that a slow moment of the machine hits both. */
async function measureRead(path: string, few: Caller, many: Caller): Promise<void> {
  const [readFew, readMany] = [await timer(few, path), await timer(many, path)];
  const [fewMs, manyMs]: [number[], number[]] = [[], []];
  for (let n = 0; n < WARM_UP + SAMPLES; n++) {
    fewMs.push(await readFew());
    manyMs.push(await readMany());
  }
  for (const times of [fewMs, manyMs]) times.splice(0, WARM_UP);

  const ratio = median(manyMs) / median(fewMs);
  const p99 = percentile(manyMs, 0.99);
  const cells = [
    path.padEnd(32),
    `median ${median(fewMs).toFixed(2)} and ${median(manyMs).toFixed(2)} ms`,
    `ratio ${ratio.toFixed(2)}: ${verdict(ratio <= TARGETS.ratio)}`,
    `p99 ${p99.toFixed(2)} ms: ${verdict(p99 < TARGETS.p99Ms)}`,
  ];
  console.log(`  ${cells.join("  ")}`);
}

async function timer(caller: Caller, template: string): Promise<() => Promise<number>> {
  let path = template.replace(":slug", caller.slug);
  if (path.includes(":deep")) {
    const offset = Math.min(Math.floor(caller.tips * 0.9), 1_000_000);
    const body = await caller.get(path.replace("cursor=:deep", `offset=${offset}`));
    path = path.replace(":deep", ((await body.json()) as { nextCursor: string }).nextCursor);
  }
  return async () => {
    const startedAt = performance.now();
    await (await caller.get(path)).arrayBuffer();
    return performance.now() - startedAt;
  };
}

async function measureExport(server: ChildProcess, few: Caller, many: Caller): Promise<void> {
  await download(few);
  const before = await residentMb(server);
  const startedAt = performance.now();
  const finished = download(many).then(() => (performance.now() - startedAt) / 1000);
  let peak = before;
  let seconds: number | undefined;
  while (seconds === undefined) {
    seconds = await Promise.race([finished, sleep(100, undefined)]);
    peak = Math.max(peak, await residentMb(server));
  }
  console.log(
    `\nExporting ${whole(many.tips)} tips took ${seconds.toFixed(1)} s and added ` +
      `${whole(peak - before)} MB to the server's ${whole(before)}, ` +
      `target ${TARGETS.exportMb}: ${verdict(peak - before < TARGETS.exportMb)}`,
  );
}

async function download(caller: Caller): Promise<void> {
  let lines = 0;
  for await (const chunk of await caller.get("/analytics/export")) {
    lines += String(chunk).split("\n").length - 1;
  }
  if (lines !== caller.tips + 1) throw new Error(`The export has ${lines} lines.`);
}

async function residentMb({ pid }: ChildProcess): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)]);
  return Number(stdout) / 1024;
}

function verdict(met: boolean): string {
  return met ? "met" : "MISSED";
}
