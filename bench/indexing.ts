import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { messageFrom, startChild, stopChild } from "./harness/child.ts";
import { compare, whole } from "./harness/compare.ts";
import { addCreators } from "./harness/creators.ts";
import {
  countOf,
  emptyDatabase,
  expectCount,
  onServer,
  setStage,
  type Stage,
  type Store,
} from "./harness/stage.ts";
import { CREATORS, playTips } from "./harness/tips.ts";

export const TIPS = 60_000;
/** The row-at-a-time indexer's rate does not depend on the count, and all would take minutes. */
const BASELINE_TIPS = 6000;

const shapes = [
  { name: "tuple-shaped", generation: "B", target: 15 },
  { name: "map-shaped", generation: "latest", target: 10 },
] as const;

export async function indexing(postgres: Postgres, scale: number): Promise<void> {
  const count = Math.ceil(TIPS * scale);
  const baseline = Math.min(BASELINE_TIPS, count);
  for (const { name, generation, target } of shapes) {
    const stage = await setStage({ generation });
    playTips(stage, count);

    const ours = (): Promise<number> => indexingRate(stage, onServer(postgres), count);
    const rowAtATime = async (): Promise<number> => {
      const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
      const args = [baseline, CREATORS, stage.chain.oldestLedger].map(String);
      return baseline / (await secondsOf("row-at-a-time.ts", args, environment));
    };
    await compare(`Indexing ${whole(count)} ${name} tips from RPC`, ours, [
      { name: "row-at-a-time indexer", run: rowAtATime, target },
    ]);
    await stage.close();
  }
}

export async function indexingRate(stage: Stage, store: Store, count: number): Promise<number> {
  const environment = { ...stage.environment, ...(await store()) };
  await addCreators(environment, CREATORS, "http://127.0.0.1");
  const seconds = await secondsOf("follower.ts", [], environment);
  expectCount("tips were announced", await countOf(environment, "deliveries"), count);
  return count / seconds;
}

export async function secondsOf(
  script: string,
  args: string[],
  environment: Environment,
): Promise<number> {
  const child = startChild(new URL(`contenders/${script}`, import.meta.url), args, environment);
  return messageFrom<number>(child).finally(() => stopChild(child));
}
