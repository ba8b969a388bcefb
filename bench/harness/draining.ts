import type { ChildProcess } from "node:child_process";
import type { Environment } from "../../src/platform/config/settings.ts";
import { startChild, stopChild, whileAlive } from "./child.ts";
import { addCreators } from "./creators.ts";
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

/** Webhooks a second at the receiver, from the first to the last. Then it stops the sender. */
export async function receivedRate(
  { receiver, count }: Backlog,
  sender: ChildProcess,
): Promise<number> {
  const arrivals = whileAlive(sender, receiver.expect(count)).finally(() => stopChild(sender));
  const times = [...(await arrivals).values()];
  return (1000 * count) / ((times.at(-1) ?? 0) - (times[0] ?? 0));
}

/** A new database with the backlog's endpoints, and the settings to run on it. */
export async function setUp(stage: Stage, store: Store, backlog: Backlog): Promise<Environment> {
  const environment = { ...stage.environment, ...backlog.receiver.trust, ...(await store()) };
  await addCreators(environment, backlog.creators, backlog.receiver.url);
  return environment;
}

export async function drainRate(environment: Environment, backlog: Backlog): Promise<number> {
  const recorded = (): Promise<number> => countOf(environment, "attempts where success");
  const before = await recorded();
  await addDeliveries(environment, backlog);
  const rate = await receivedRate(backlog, startChild(LEDGERBELL, ["serve"], environment));
  expectCount("attempts were recorded", (await recorded()) - before, backlog.count);
  return rate;
}

export function loopRate(script: "bare-loop" | "signing-loop", backlog: Backlog): Promise<number> {
  const { receiver, count, creators } = backlog;
  const args = [receiver.url, String(count), String(creators)];
  const loop = new URL(`../contenders/${script}.ts`, import.meta.url);
  return receivedRate(backlog, startChild(loop, args, receiver.trust));
}
