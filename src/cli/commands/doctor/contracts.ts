import { Keypair } from "@stellar/stellar-sdk/base";
import type { ContractReaderOptions } from "../../../chain/contract-reader.ts";
import { RecurringReader } from "../../../chain/contracts/recurring.ts";
import type { Rpc } from "../../../chain/rpc.ts";
import type { StreamProgress } from "../../../chain/status.ts";
import { accountState } from "../../../chain/transactions/ledger-entries.ts";
import { systemClock } from "../../../platform/clock.ts";
import { contractSettings } from "../../../platform/config/contracts.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import {
  asFault,
  fault,
  ok,
  warning,
  type Finding,
  type Report,
} from "../../../platform/health/check.ts";
import { tokenAmount } from "../../../platform/words.ts";
import { checkOfContract, followed } from "../../products/checks.ts";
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
  for (const { stream, contractId } of followed(settings)) {
    const check = checkOfContract({ stream, contractId }, { settings, rpc, clock: systemClock });
    const failed = asFault(`Check ${contractSettings[stream].id}.`);
    const findings = await check.run().catch(failed);
    if (stream === "tips" && findings[0]?.level === "ok") {
      const contract = { rpc, contractId, passphrase: settings.NETWORK_PASSPHRASE };
      findings.push(...[await checkCollection(contract, settings).catch(failed)].flat());
    }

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

async function checkCollection(
  contract: ContractReaderOptions,
  { COLLECTOR_SECRET_KEY: secret, COLLECT_MAX_FEE: mostFee }: Settings,
): Promise<Finding> {
  if (!(await new RecurringReader(contract).isSupported())) {
    const text = "It has no recurring functions, so billing takes one-time orders only.";
    if (secret === undefined) return ok(text);
    return warning(text, "Deploy a current tip-splitter, or remove COLLECTOR_SECRET_KEY.");
  }
  if (secret === undefined) {
    return warning(
      "Nothing here collects recurring charges.",
      "For subscriptions and memberships, set COLLECTOR_SECRET_KEY to an account with some XLM.",
    );
  }
  const address = Keypair.fromSecret(secret).publicKey();
  const spendable = (await accountState(contract.rpc, address))?.spendable ?? 0n;
  const text = `The collector can spend ${tokenAmount(spendable, "XLM")} on fees.`;
  if (spendable >= mostFee) return ok(text);
  return (spendable > 0n ? warning : fault)(text, `Send XLM to ${address}.`);
}
