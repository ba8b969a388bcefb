import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../scripts/postgres.ts";
import { publish } from "../src/delivery/events.ts";
import type { Db } from "../src/platform/database/database.ts";
import { stopChild } from "./harness/child.ts";
import { eachRound, median, percentile, report } from "./harness/compare.ts";
import { addEndpoints, slugOf } from "./harness/creators.ts";
import { ENDPOINTS, setUp } from "./harness/draining.ts";
import { addContacts, startProviders } from "./harness/providers.ts";
import { startReceiver } from "./harness/receiver.ts";
import { startServer } from "./harness/server.ts";
import { onServer, setStage, withStorage } from "./harness/stage.ts";
import { tipBody } from "./harness/tip-body.ts";

const PER_SECOND = 200;
const HANGING = 50;
const WARM_UP = PER_SECOND;
/** Longer than a send may take, so that the hanging ones time out and are replaced within it. */
const SECONDS = 8;
const TARGET_MS = 25;

export async function latency(postgres: Postgres, scale: number): Promise<void> {
  const count = WARM_UP + Math.ceil(PER_SECOND * SECONDS * scale);
  const rounds = await eachRound(async () => ({
    without: await delays(postgres, count, false),
    with: await delays(postgres, count, true),
  }));
  const p95 = (times: number[]): number => percentile(times, 0.95);
  const [alone, beside] = [rounds.map((r) => p95(r.without)), rounds.map((r) => p95(r.with))];

  console.log(`\nCommit to webhook, p95 at ${PER_SECOND} a second while ${HANGING} endpoints hang`);
  report("webhooks alone", alone, "ms", TARGET_MS);
  report("mail and SMS providers hang too", beside, "ms", TARGET_MS);
  console.log(`  The second is ${(median(beside) / median(alone)).toFixed(2)} times the first.`);
}

/** Half of the creators have a second webhook, which hangs. */
async function delays(postgres: Postgres, count: number, withContacts: boolean): Promise<number[]> {
  const [stage, receiver] = [await setStage(), await startReceiver()];
  const providers = await startProviders();
  const slowChannels = withContacts ? (["email", "sms"] as const) : [];
  const environment = await setUp(stage, onServer(postgres), {
    receiver,
    count,
    creators: ENDPOINTS,
  });
  await addEndpoints(environment, HANGING, "webhook", (slug) => `${receiver.hangingUrl}/${slug}`);
  for (const channel of slowChannels) {
    providers[channel].fail("hang");
    await addContacts(environment, ENDPOINTS, channel);
  }

  const { server } = await startServer({ ...environment, ...providers.settings });
  try {
    const [arrivals, commits] = await Promise.all([
      receiver.expect(count),
      withStorage(environment, ({ db }) => publishSteadily(db, count)),
    ]);
    if (slowChannels.some((channel) => providers[channel].requests === 0)) {
      throw new Error("A provider was never called.");
    }
    return commits.map((at, n) => (arrivals.get(`tip-${n}`) ?? Infinity) - at).slice(WARM_UP);
  } finally {
    await stopChild(server, "SIGKILL");
    receiver.close();
    await Promise.all([providers.close(), stage.close()]);
  }
}

/** Answers when each commit was asked for, so a delay includes the commit's own sync to disk. */
async function publishSteadily(db: Db, count: number): Promise<number[]> {
  const startedAt = performance.now();
  const commits: Promise<number>[] = [];
  for (let n = 0; n < count; n++) {
    const wait = startedAt + (1000 * n) / PER_SECOND - performance.now();
    if (wait > 0) await sleep(wait);
    const recipient = slugOf(n % ENDPOINTS);
    const event = { id: `tip-${n}`, type: "tip.received", recipient, payload: tipBody(n) };
    commits.push(
      db.transaction().execute(async (tx) => {
        await publish(tx, "tips", [event], new Date());
        return performance.now();
      }),
    );
  }
  return Promise.all(commits);
}
