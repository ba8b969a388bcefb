// How an indexer shows in health checks and metrics.
import type { Registry } from "prom-client";
import { type Clock, MINUTE, unixSeconds } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import {
  type CheckParts,
  fault,
  type Finding,
  ok,
  START_A_WORKER,
  warning,
} from "../platform/health/check.ts";
import { count, duration } from "../platform/words.ts";
import { MOST_SET_ASIDE } from "./set-aside.ts";
import { lagInLedgers, lagInTime, streamStatus, type StreamStatus } from "./status.ts";
import { storedGauges } from "./stored-gauges.ts";

const LATE_AFTER = 2 * MINUTE;
const STOPPED_AFTER = 5 * MINUTE;

const ADD_A_NODE = "Check the nodes in SOROBAN_RPC_URL, or add another. The log has more.";

type Parts = Omit<CheckParts, "db">;

export function judgeIndexer(status: StreamStatus | undefined, parts: Parts): Finding[] {
  if (!status) return [warning("No follower has run yet.", START_A_WORKER)];
  const findings = [judgeLag(status, parts)];
  const [gap] = status.gaps;
  if (gap) {
    findings.push(
      warning(
        `Ledgers left RPC's history unread, first ${gap.fromLedger} to ${gap.toLedger}.`,
        `With a node that still has them, run \`ledgerbell reindex --from ${gap.fromLedger}\`. ` +
          "If none has, accept the loss in the console or with `ledgerbell reindex --accept-gaps`.",
      ),
    );
  }
  if (status.undecodedEvents > 0) {
    findings.push(
      warning(
        `This release cannot decode ${count(status.undecodedEvents, "event")}.`,
        status.undecodedEvents < MOST_SET_ASIDE
          ? "Upgrade Ledgerbell. They are kept, and each start tries them again."
          : "No more are kept. Upgrade Ledgerbell while RPC still has the later ones, and read " +
              "them with `ledgerbell reindex --from 1`.",
      ),
    );
  }
  const [oldest, ...others] = status.waiting;
  if (oldest) {
    const more = others.length > 0 ? ` So are those of ${count(others.length, "other")}.` : "";
    findings.push(
      warning(
        `The events of ${oldest.key} are set aside, from ledger ${oldest.ledger} on. ${oldest.reason}${more}`,
        "Nothing else waits for them, and they are tried again by themselves. If this lasts, try " +
          "another node in SOROBAN_RPC_URL.",
      ),
    );
  }
  return findings;
}

/** By our clock, since a node that has stopped goes on calling its last ledger the newest. */
function judgeLag(status: StreamStatus, { clock, settings }: Parts): Finding {
  const { lastError, polledAt, cursorLedger, headLedger } = status;
  const now = clock();
  const lag = lagInTime(status, now);
  const excused = settings.INDEXER_POLL_INTERVAL_MS ?? 0;
  if (lag - excused < LATE_AFTER) {
    if (lastError) return warning(lastError, ADD_A_NODE);
    return polledAt
      ? ok(`It has read up to ledger ${cursorLedger}.`)
      : warning("It has read nothing yet.", START_A_WORKER);
  }

  const problem = lag - excused < STOPPED_AFTER ? warning : fault;
  const behind = `It is ${duration(lag)} behind.`;
  if (lastError) return problem(`${behind} ${lastError}`, ADD_A_NODE);
  if (!polledAt || now.getTime() - polledAt.getTime() - excused > MINUTE) {
    return problem(`${behind} No process is reading the chain.`, START_A_WORKER);
  }
  return cursorLedger === headLedger
    ? problem(
        `${behind} Stellar RPC has no newer ledger.`,
        `${ADD_A_NODE} Check this machine's clock too.`,
      )
    : problem(
        `${behind} It is catching up.`,
        "Wait. If the lag does not fall, try another RPC node.",
      );
}

/** `prefix` names a further stream: a label would change what alerts on Novatip's names match. */
export function registerChainMetrics(
  registry: Registry,
  { db, clock, stream }: { db: Db; clock: Clock; stream: string },
  prefix?: string,
): void {
  const gauge = storedGauges(registry, () => streamStatus(db, stream));
  gauge(
    `${prefix ?? "novatip"}_indexer_cursor_ledger`,
    "The ledger that is read and handled up to.",
    ({ cursorLedger }) => cursorLedger ?? 0,
  );
  gauge(
    `${prefix ?? "novatip"}_indexer_lag_ledgers`,
    "How many ledgers the follower, or its slowest consumer, is behind.",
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
