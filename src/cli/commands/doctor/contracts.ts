import { checkOfContract, followed } from "../../../app/checks.ts";
import { productsOn } from "../../../app/products.ts";
import type { Rpc } from "../../../chain/rpc.ts";
import type { StreamProgress } from "../../../chain/status.ts";
import { systemClock } from "../../../platform/clock.ts";
import { contractSettings } from "../../../platform/config/contracts.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { asFault, fault, ok, type Finding, type Report } from "../../../platform/health/check.ts";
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
  for (const contract of followed(settings)) {
    const { stream, contractId } = contract;
    const check = checkOfContract(contract, { settings, rpc, clock: systemClock });
    const failed = asFault(`Check ${contractSettings[stream].id}.`);
    const findings = await check.run().catch(failed);

    const progress = stored?.streams[stream];
    if (progress && progress.contractId !== contractId) {
      findings.push(
        fault(
          `The database follows ${progress.contractId}, but the settings name ${contractId}.`,
          "Fix the setting, or switch with `ledgerbell reindex --new-contract`.",
        ),
      );
    } else if (ledgers) {
      const { start } = contractSettings[stream];
      findings.push(
        ...checkPosition(progress, { setting: start, ledger: settings[start] }, ledgers),
      );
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
  start: { setting: string; ledger: number },
  { oldestLedger, latestLedger }: Ledgers,
): Generator<Finding> {
  const cursor = progress?.cursorLedger ?? undefined;
  if (cursor === undefined) {
    if (start.ledger <= latestLedger) return;
    yield fault(
      `${start.setting} is past the newest ledger, ${latestLedger}.`,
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
