import { checkOfContract } from "../../../app/checks.ts";
import { type FollowedSource, sourcesOf } from "../../../app/indexing.ts";
import { productsOn } from "../../../app/products.ts";
import type { Rpc } from "../../../chain/rpc.ts";
import type { StreamProgress } from "../../../chain/status.ts";
import { systemClock } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { asFault, fault, type Finding, type Report } from "../../../platform/health/check.ts";
import type { Ledgers } from "./network.ts";
import type { Stored } from "./stored.ts";

export interface ChainParts {
  settings: Settings;
  rpc: Rpc;
  stored: Stored | undefined;
  ledgers: Ledgers | undefined;
}

/** About ten minutes. Nodes and followers trail each other by less all the time. */
const SLACK_IN_LEDGERS = 120;

/** What a server's checks find of each contract, and what only the chain and the data together show. */
export async function checkContracts({
  settings,
  rpc,
  stored,
  ledgers,
}: ChainParts): Promise<Report> {
  const report: Report = {};
  for (const source of sourcesOf(settings)) {
    const { name, contractId, idSetting } = source;
    const check = checkOfContract(source, { settings, rpc, clock: systemClock });
    const failed = asFault(`Check ${idSetting}.`);
    const findings = await check.run().catch(failed);

    const progress = stored?.streams[name];
    if (progress && progress.contractId !== contractId) {
      findings.push(
        fault(
          `The database follows ${progress.contractId}, but the settings name ${contractId}.`,
          "Fix the setting, or switch with `ledgerbell reindex --new-contract`.",
        ),
      );
    } else if (ledgers) {
      findings.push(...checkPosition(progress, source, ledgers));
    }
    report[check.title] = findings;
  }
  const answers = Object.values(report).every(([first]) => first?.level === "ok");
  for (const { title, doctor } of answers ? productsOn(settings) : []) {
    const failed = asFault("Check the settings that name its contract.");
    if (doctor?.chain) report[title] = await doctor.chain({ settings, rpc }).catch(failed);
  }
  return report;
}

/** Whether a follower can go on from where the database says that it is. */
function* checkPosition(
  progress: StreamProgress | undefined,
  { startSetting, startLedger }: FollowedSource,
  { oldestLedger, latestLedger }: Ledgers,
): Generator<Finding> {
  const cursor = progress?.cursorLedger ?? undefined;
  if (cursor === undefined) {
    if (startLedger <= latestLedger) return;
    yield fault(
      `${startSetting} is past the newest ledger, ${latestLedger}.`,
      "Lower it, or remove it to start at the oldest ledger that RPC has.",
    );
  } else if (cursor > latestLedger + SLACK_IN_LEDGERS) {
    yield fault(
      `It has been read up to ledger ${cursor}, but RPC ends at ${latestLedger}.`,
      "If the network was reset, run `ledgerbell reindex --new-contract`. If not, the node is behind.",
    );
  } else if (cursor + 1 < oldestLedger) {
    yield fault(
      `It has been read up to ledger ${cursor}, but RPC begins at ${oldestLedger}.`,
      "Set SOROBAN_RPC_URL to a node with a longer history. A start skips the rest, as a gap.",
    );
  }
}
