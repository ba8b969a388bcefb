import type { Registry } from "prom-client";
import { type Clock, unixSeconds } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { lagInLedgers, streamStatus } from "./status.ts";
import { storedGauges } from "./stored-gauges.ts";

/** `prefix` names a further stream: a label would change what alerts on Novatip's names match. */
export function registerChainMetrics(
  registry: Registry,
  { db, clock, stream }: { db: Db; clock: Clock; stream: string },
  prefix?: string,
): void {
  const gauge = storedGauges(registry, () => streamStatus(db, stream));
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
  gauge(
    `${prefix ?? "ledgerbell"}_indexer_waiting_events`,
    "Events that could not be handled, and are being retried.",
    ({ waitingEvents }) => waitingEvents,
  );
}
