import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { messageFrom, startChild, stopChild } from "./harness/child.ts";
import { compare, whole } from "./harness/compare.ts";
import { addCreators, slugOf, walletOf } from "./harness/creators.ts";
import { emptyDatabase, query, setStage, type Stage } from "./harness/stage.ts";

const CREATORS = 100;
const SUPPORTERS = 5000;
const TIPS_PER_LEDGER = 200;
/** The row-at-a-time indexer's rate does not depend on the count, and all would take minutes. */
const BASELINE_TIPS = 6000;

const shapes = [
  { name: "tuple-shaped", generation: "B", target: 15 },
  { name: "map-shaped", generation: "latest", target: 10 },
] as const;

export async function indexing(postgres: Postgres, scale: number): Promise<void> {
  const count = 60_000 * scale;
  for (const { name, generation, target } of shapes) {
    const stage = await setStage({ generation });
    playTips(stage, count);

    const ours = async (): Promise<number> => {
      const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
      await addCreators(environment, CREATORS, "http://127.0.0.1");
      const seconds = await secondsOf("follower.ts", [], environment);
      const queued = await query(environment.DATABASE_URL, "select from deliveries");
      if (queued.length !== count) throw new Error(`Only ${queued.length} tips were announced.`);
      return count / seconds;
    };
    const rowAtATime = async (): Promise<number> => {
      const environment = { ...stage.environment, DATABASE_URL: await emptyDatabase(postgres) };
      const args = [BASELINE_TIPS, CREATORS, stage.chain.oldestLedger].map(String);
      return BASELINE_TIPS / (await secondsOf("row-at-a-time.ts", args, environment));
    };
    await compare(`Indexing ${whole(count)} ${name} tips from RPC`, ours, [
      { name: "row-at-a-time indexer", run: rowAtATime, target },
    ]);
    await stage.close();
  }
}

async function secondsOf(
  script: string,
  args: string[],
  environment: Environment,
): Promise<number> {
  const child = startChild(new URL(`contenders/${script}`, import.meta.url), args, environment);
  return messageFrom<number>(child).finally(() => stopChild(child));
}

/** Every jar has a collaborator, and every supporter tips many creators. */
function playTips({ chain, splitter }: Stage, count: number): void {
  for (let n = 0; n < CREATORS; n++) {
    const owner = walletOf(slugOf(n));
    const splits = [
      { to: owner, bps: 7000 },
      { to: walletOf(`collaborator-${n}`), bps: 3000 },
    ];
    splitter.createJar({ jarId: `@${slugOf(n)}`, owner, splits });
  }
  const supporters = Array.from({ length: SUPPORTERS }, (_, n) => walletOf(`supporter-${n}`));
  for (let n = 0; n < count; n++) {
    splitter.tip({
      // A stride that shares no factor with CREATORS keeps pairs from repeating.
      from: supporters[n % (SUPPORTERS - 1)] ?? "",
      jarId: `@${slugOf(n % CREATORS)}`,
      amount: BigInt(1_000_000 + ((n * 7919) % 500_000_000)),
      message: `Thank you for episode ${n}!`,
    });
    if ((n + 1) % TIPS_PER_LEDGER === 0) chain.closeLedger();
  }
  chain.closeLedger();
}
