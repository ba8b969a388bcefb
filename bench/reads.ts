import type { ChildProcess } from "node:child_process";
import { Client, type Dispatcher } from "undici";
import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { stopChild } from "./harness/child.ts";
import { median, millisecondsOf, percentile, verdict, whole } from "./harness/compare.ts";
import { addCreators, sessionOf, slugOf } from "./harness/creators.ts";
import { addHistories, type History } from "./harness/histories.ts";
import { peakMb, residentMb } from "./harness/memory.ts";
import { startServer } from "./harness/server.ts";
import { emptyDatabase, setStage } from "./harness/stage.ts";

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
  const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
  await addCreators(environment, 2);
  await addHistories(environment, [small, large]);

  const { server, origin } = await startServer(environment, ["serve", "--role", "api"]);
  const client = new Client(origin);
  try {
    const [few, many] = [
      callerOf(client, environment, small),
      callerOf(client, environment, large),
    ];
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

function callerOf(client: Client, environment: Environment, history: History): Caller {
  const headers = { authorization: `Bearer ${sessionOf(environment, history.slug)}` };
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
  return () => millisecondsOf(async () => (await caller.get(path)).arrayBuffer());
}

async function measureExport(server: ChildProcess, few: Caller, many: Caller): Promise<void> {
  await download(few);
  const before = await residentMb(server);
  const exporting = millisecondsOf(() => download(many));
  const peak = await peakMb(server, exporting);
  const seconds = (await exporting) / 1000;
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
