import { checkContract, Follower, type Indexer } from "../chain/follower.ts";
import { registerChainMetrics } from "../chain/metrics.ts";
import { contractSettings, type StreamName } from "../platform/config/contracts.ts";
import type { Db } from "../platform/database/database.ts";
import type { Engine } from "./engine.ts";

/** What a product supplies to have its contract followed, and reindexed. */
export interface FollowedContract {
  /** The name of `indexer`. */
  stream: StreamName;
  indexer: Indexer<unknown, unknown>;
  /** Throws unless the contract in the settings can take the place of `previousId`. */
  checkSwitch(previousId: string, signal: AbortSignal): Promise<void>;
  /** Sets aside what came from `previousId`, and answers a sentence for the operator. */
  retire(tx: Db, previousId: string): Promise<string>;
}

/** The follower of a server, with its gauges. It refuses a database that followed another contract. */
export async function follow(
  engine: Engine,
  contract: FollowedContract,
  metricsPrefix?: string,
): Promise<Follower<unknown, unknown>> {
  const { stream, indexer } = contract;
  await checkContract(engine.db, stream, indexer.contractId);
  registerChainMetrics(engine.metrics, { ...engine, stream }, metricsPrefix);
  return createFollower(engine, contract);
}

export function createFollower(
  engine: Engine,
  { stream, indexer }: FollowedContract,
  overrides: { startLedger?: number; pollIntervalMs?: number } = {},
): Follower<unknown, unknown> {
  const { settings } = engine;
  return new Follower({
    ...engine,
    indexer,
    passphrase: settings.NETWORK_PASSPHRASE,
    startLedger: settings[contractSettings[stream].start],
    pageSize: settings.INDEXER_POLL_LIMIT,
    pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS,
    ...overrides,
  });
}
