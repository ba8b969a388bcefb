import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SECOND } from "../../platform/clock.ts";
import { rawAmount } from "../../platform/http/fields.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { LocalChain } from "../chain/local-chain.ts";
import { TipSplitter } from "../chain/tip-splitter.ts";
import type { ReceivedWebhook } from "../inbox.ts";
import type { Network, Stage } from "../stage.ts";
import { enrolOwner, spareJarId, type Owner } from "./owners.ts";
import type { Recording } from "./recording.ts";

const POLL_INTERVAL = 50;
/** How long a wait may see no progress. */
const PATIENCE = 30 * SECOND;

const totalsAnswer = z.object({ totalTips: z.number(), totalAmountRaw: rawAmount });
const indexerHealth = z.object({
  cursorLedger: z.number(),
  lastError: z.string().nullable(),
  undecodedEvents: z.number(),
});

export type Totals = z.infer<typeof totalsAnswer>;

export interface Outcome {
  totals: Map<string, Totals>;
  /** The tipped jars whose ids cannot be claimed. */
  renamed: string[];
  /** By the id of the tip. */
  webhooks: Map<string | undefined, ReceivedWebhook>;
  undecodable: number;
}

/** A chain that stands just before the recording, with the recorded contract's id and token. */
export function replayNetwork({ events, contractId, token }: Recording): Network {
  // One ledger is left between them, for setting up the jars.
  const firstLedger = (events[0]?.ledger ?? 3) - 2;
  const chain = new LocalChain({ firstLedger, retention: 2 ** 32 });
  return { chain, splitter: new TipSplitter(chain, { contractId, token }) };
}

export async function replay(
  stage: Stage,
  { events, tips, ownership }: Recording,
  stopping: AbortSignal,
): Promise<Outcome> {
  const { chain, inbox } = stage;
  const webhooks: Outcome["webhooks"] = new Map();
  inbox.arrivals.on("webhook", (webhook) => webhooks.set(webhook.body.id, webhook));
  const owners = new Map<string, Owner>();
  for (const { jarId } of tips) {
    if (!owners.has(jarId)) owners.set(jarId, await enrolOwner(stage, jarId));
  }
  chain.closeLedger();

  chain.load(events.filter((event) => !ownership.has(event)));
  await catchUp(stage, stopping);
  const totals = new Map<string, Totals>();
  for (const [jarId, { api }] of owners) {
    totals.set(jarId, await api.get("/analytics/totals", totalsAnswer));
  }
  const booked = [...totals.values()].reduce((sum, { totalTips }) => sum + totalTips, 0);
  await reaches(booked, () => Promise.resolve(webhooks.size), stopping);

  // We hold no recorded owner's key. Played in place, these would take the jars from our creators.
  for (const { contractId, topic = [], value } of ownership) {
    chain.submit([{ contractId, topic, value }]);
  }
  chain.closeLedger();
  const { undecodedEvents: undecodable } = await catchUp(stage, stopping);
  const renamed = [...owners].filter(([, { byRename }]) => byRename).map(([jarId]) => jarId);
  return { totals, renamed, webhooks, undecodable };
}

async function catchUp({ api, chain, splitter }: Stage, stopping: AbortSignal) {
  // The follower reports its place at once only when it stores something, so a new jar marks the end.
  splitter.createJar({ jarId: spareJarId(), owner: splitter.admin });
  chain.closeLedger();

  const health = () => api.get("/health/indexer", indexerHealth);
  const cursor = async () => (await health()).cursorLedger;
  if (await reaches(chain.latestLedger, cursor, stopping)) return health();
  const { cursorLedger, lastError } = await health();
  throw new OperatorError(
    `The follower is stuck at ledger ${cursorLedger} of ${chain.latestLedger}. ${lastError ?? ""}`,
  );
}

/** Whether a rising number gets to `goal` before it stalls. */
async function reaches(
  goal: number,
  read: () => Promise<number>,
  stopping: AbortSignal,
): Promise<boolean> {
  let progress = { value: -1, at: performance.now() };
  while (performance.now() - progress.at < PATIENCE) {
    if (stopping.aborted) throw new OperatorError("The replay was stopped before its end.");
    const value = await read();
    if (value >= goal) return true;
    if (value > progress.value) progress = { value, at: performance.now() };
    await sleep(POLL_INTERVAL);
  }
  return false;
}
