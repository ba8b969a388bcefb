import { Gauge, type Registry } from "prom-client";
import { type Clock, unixSeconds } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { lagInLedgers, streamStatus, type StreamStatus } from "./status.ts";

/**
 * Read from the database, so every process reports the same. `prefix` names a further stream:
 * a label would change what the alerts written for Novatip's names match.
 */
export function registerChainMetrics(
  registry: Registry,
  { db, clock, stream }: { db: Db; clock: Clock; stream: string },
  prefix?: string,
): void {
  let known: StreamStatus | undefined;
  let reading: Promise<void> | undefined;

  async function refresh(): Promise<void> {
    // Without the database, the last status stands and its lag grows; the scrape must not fail.
    known = await streamStatus(db, stream).catch(() => known);
    reading = undefined;
  }

  function gauge(name: string, help: string, read: (status: StreamStatus) => number): void {
    new Gauge({
      name,
      help,
      registers: [registry],
      async collect() {
        await (reading ??= refresh());
        if (known) this.set(read(known));
      },
    });
  }

  gauge(
    `${prefix ?? "novatip"}_indexer_cursor_ledger`,
    "The ledger that the follower has read up to.",
    ({ cursorLedger }) => cursorLedger ?? 0,
  );
  gauge(
    `${prefix ?? "novatip"}_indexer_lag_ledgers`,
    "How many ledgers the follower is behind.",
    (status) => lagInLedgers(status, clock()),
  );
  gauge(
    `${prefix ?? "novatip"}_indexer_last_successful_poll_timestamp`,
    "When a poll last succeeded, in Unix seconds.",
    ({ polledAt }) => (polledAt ? unixSeconds(polledAt) : 0),
  );
  gauge(
    `${prefix ?? "ledgerbell"}_indexer_gaps`,
    "Runs of ledgers that left RPC's history before they were read.",
    ({ gaps }) => gaps.length,
  );
  gauge(
    `${prefix ?? "ledgerbell"}_indexer_undecoded_events`,
    "Events that are kept raw because they do not decode.",
    ({ undecodedEvents }) => undecodedEvents,
  );
}
