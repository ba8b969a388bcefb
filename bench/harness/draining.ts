import type { ChildProcess } from "node:child_process";
import type { Environment } from "../../src/platform/config/settings.ts";
import { startChild, stopChild, whileAlive } from "./child.ts";
import { addCreators, addEndpoints } from "./creators.ts";
import { addDeliveries } from "./journal.ts";
import type { Receiver } from "./receiver.ts";
import { countOf, expectCount, LEDGERBELL, type Stage, type Store } from "./stage.ts";

export const WEBHOOKS = 40_000;
export const ENDPOINTS = 100;

/** `count` webhooks, dealt in turn to the endpoints of so many creators. */
export interface Backlog {
  receiver: Receiver;
  count: number;
  creators: number;
}

interface Ending {
  /** Keeps the clock running after the last arrival. */
  until?: () => Promise<void>;
  beforeStop?: () => Promise<void>;
}

/** Events a second at the receiver, from the first to the last. Then it stops the sender. */
export async function receivedRate(
  { receiver, count }: Backlog,
  sender: ChildProcess,
  { until, beforeStop }: Ending = {},
): Promise<number> {
  try {
    const [firstAt = 0] = (await whileAlive(sender, receiver.expect(count))).values();
    await until?.();
    const rate = (1000 * count) / (performance.now() - firstAt);
    await beforeStop?.();
    return rate;
  } finally {
    await stopChild(sender);
  }
}

/** A new database with the backlog's endpoints, and the settings to run on it. */
export async function setUp(stage: Stage, store: Store, backlog: Backlog): Promise<Environment> {
  const { trust, urls } = backlog.receiver;
  const environment = { ...stage.environment, ...trust, ...(await store()) };
  await addCreators(environment, backlog.creators);
  let added = 0;
  const addressOf = (slug: string): string => `${urls[added++ % urls.length] ?? ""}/${slug}`;
  await addEndpoints(environment, backlog.creators, "webhook", addressOf);
  return environment;
}

export async function drainRate(
  environment: Environment,
  backlog: Backlog,
  ending?: Ending,
): Promise<number> {
  await addDeliveries(environment, backlog);
  const rate = await receivedRate(backlog, startChild(LEDGERBELL, ["serve"], environment), ending);
  const delivered = await countOf(environment, "deliveries where state = 'delivered'");
  expectCount("deliveries were recorded", delivered, backlog.count);
  return rate;
}
