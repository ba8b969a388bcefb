import type { StreamStatus } from "../../../chain/status.ts";
import { fault, ok, warning, type Finding } from "./finding.ts";
import type { Ledgers } from "./network.ts";

export interface Followed {
  contractId: string;
  status: StreamStatus | undefined;
  start: { setting: string; ledger: number };
  ledgers: Ledgers | undefined;
}

/** About ten minutes. Nodes and followers trail each other by less all the time. */
const SLACK_IN_LEDGERS = 120;

/** Whether a follower can go on from where the database says that it is. */
export function* checkFollowing(followed: Followed): Generator<Finding> {
  const { contractId, status, ledgers } = followed;
  if (status && status.contractId !== contractId) {
    yield fault(
      `The database follows ${status.contractId}, but the settings name ${contractId}.`,
      "Fix the setting, or switch with `ledgerbell reindex --new-contract`.",
    );
    return;
  }
  if (ledgers) yield checkPosition(followed, ledgers);
  const [gap] = status?.gaps ?? [];
  if (gap) {
    yield warning(
      `Ledgers left RPC's history unread, first ${gap.fromLedger} to ${gap.toLedger}.`,
      `With a node that still has them, run \`ledgerbell reindex --from ${gap.fromLedger}\`.`,
    );
  }
  if (status?.undecodedEvents) {
    yield warning(
      `Events that do not decode: ${status.undecodedEvents}.`,
      "Upgrade Ledgerbell. They are kept, and each start tries them again.",
    );
  }
}

function checkPosition({ status, start }: Followed, ledgers: Ledgers): Finding {
  const { oldestLedger, latestLedger } = ledgers;
  const cursor = status?.cursorLedger ?? undefined;
  if (cursor === undefined) {
    if (start.ledger <= latestLedger) return ok("No follower has run yet.");
    return fault(
      `${start.setting} is past the newest ledger, ${latestLedger}.`,
      "Lower it, or remove it to start at the oldest ledger that RPC has.",
    );
  }
  if (cursor > latestLedger + SLACK_IN_LEDGERS) {
    return fault(
      `It has been read up to ledger ${cursor}, but RPC ends at ${latestLedger}.`,
      "If the network was reset, run `ledgerbell reindex --new-contract`. If not, the node is behind.",
    );
  }
  if (cursor + 1 < oldestLedger) {
    return fault(
      `It has been read up to ledger ${cursor}, but RPC begins at ${oldestLedger}.`,
      "Set SOROBAN_RPC_URL to a node with a longer history. A start skips the rest, as a gap.",
    );
  }
  if (cursor >= latestLedger - SLACK_IN_LEDGERS) return ok(`It is read up to ledger ${cursor}.`);
  return warning(
    `The follower is ${latestLedger - cursor} ledgers behind. ${status?.lastError ?? ""}`.trim(),
    "Start a server or a worker. If one runs, its log has the reason.",
  );
}
