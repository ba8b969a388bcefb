import { Gauge, type Registry } from "prom-client";
import { type Clock, unixSeconds } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { lagInLedgers, streamStatus, type StreamStatus } from "./status.ts";

/** Read from the database, so every process reports the same. The `novatip_` names are Novatip's. */
export function registerChainMetrics(
  registry: Registry,
  { db, clock, stream }: { db: Db; clock: Clock; stream: string },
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
    "novatip_indexer_cursor_ledger",
    "The ledger that the follower has read up to.",
    ({ cursorLedger }) => cursorLedger ?? 0,
  );
  gauge("novatip_indexer_lag_ledgers", "How many ledgers the follower is behind.", (status) =>
    lagInLedgers(status, clock()),
  );
  gauge(
    "novatip_indexer_last_successful_poll_timestamp",
    "When a poll last succeeded, in Unix seconds.",
    ({ polledAt }) => (polledAt ? unixSeconds(polledAt) : 0),
  );
  gauge(
    "ledgerbell_indexer_gaps",
    "Runs of ledgers that left RPC's history before they were read.",
    ({ gaps }) => gaps.length,
  );
  gauge(
    "ledgerbell_indexer_undecoded_events",
    "Events that are kept raw because they do not decode.",
    ({ undecodedEvents }) => undecodedEvents,
  );
}
