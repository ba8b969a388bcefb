import { randomUUID } from "node:crypto";
import { type Clock, SECOND } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import type { Job } from "../platform/loop.ts";
import { type AnyConsumer, ConsumerJob } from "./consumer.ts";
import { Follower, type Source } from "./follower.ts";
import type { Rpc } from "./rpc.ts";
import type { Restart } from "./stream.ts";

interface IndexerParts {
  db: Db;
  rpc: Rpc;
  clock: Clock;
  log: Log;
  settings: Pick<
    Settings,
    "STELLAR_NETWORK" | "NETWORK_PASSPHRASE" | "INDEXER_POLL_LIMIT" | "INDEXER_POLL_INTERVAL_MS"
  >;
}

/** A local network may close a ledger at any moment, and its node has no quota to spare. */
const LOCAL_POLL_INTERVAL = SECOND / 4;

/**
 * The follower and the consumers of some sources. A server gives each of `jobs` a loop of its own,
 * so that each fails alone. A command runs the whole as one job.
 */
export class Indexer implements Job {
  readonly name = "indexer";
  readonly jobs: Job[];
  readonly #follower: Follower;
  readonly #consumers: ConsumerJob[];

  /** A consumer is listed after the one whose log it reads. */
  constructor(
    { db, rpc, clock, log, settings }: IndexerParts,
    sources: Source[],
    consumers: AnyConsumer[],
  ) {
    rpc.requireNetwork(settings.NETWORK_PASSPHRASE);
    const pageSize = settings.INDEXER_POLL_LIMIT;
    const options = { db, rpc, clock, log, pageSize, holder: randomUUID(), onNewPage: this.wake };
    const pollIntervalMs =
      settings.INDEXER_POLL_INTERVAL_MS ??
      (settings.STELLAR_NETWORK === "local" ? LOCAL_POLL_INTERVAL : undefined);
    this.#follower = new Follower({ ...options, sources, consumers, pollIntervalMs });
    this.#consumers = consumers.map((consumer) => new ConsumerJob(consumer, options));
    this.jobs = [...this.#follower.jobs, ...this.#consumers];
  }

  /** Tells the consumers that a log has a new page. */
  readonly wake = (): void => {
    for (const consumer of this.#consumers) consumer.wake?.();
  };

  /** Reads a page of each source, and consumes all that the logs hold. */
  async runOnce(signal: AbortSignal): Promise<number> {
    const waits: number[] = [];
    for (const job of this.#follower.jobs) waits.push(await job.runOnce(signal));
    for (const job of this.#consumers) {
      while ((await job.runOnce(signal)) === 0) signal.throwIfAborted();
    }
    return Math.min(...waits);
  }

  /** Takes the sources over, from an earlier place. Call it before the first run. */
  rewind(tx: Db, restart: Restart): Promise<void> {
    return this.#follower.rewind(tx, restart);
  }

  async finish(): Promise<void> {
    for (const job of this.jobs) await job.finish?.();
  }
}
