import { Keypair } from "@stellar/stellar-sdk/base";
import type { ContractReaderOptions } from "../../../chain/contract-reader.ts";
import { InvoiceReader } from "../../../chain/contracts/invoice.ts";
import { RecurringReader } from "../../../chain/contracts/recurring.ts";
import { TipSplitterReader } from "../../../chain/contracts/tip-splitter.ts";
import type { Rpc } from "../../../chain/rpc.ts";
import { accountState } from "../../../chain/transactions/ledger-entries.ts";
import { formatAmount } from "../../../platform/amount.ts";
import {
  contractSettings,
  STREAM_NAMES,
  type StreamName,
} from "../../../platform/config/contracts.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { asFault, fault, ok, warning, type Finding, type Report } from "./finding.ts";
import { checkFollowing } from "./following.ts";
import type { Ledgers } from "./network.ts";
import type { Stored } from "./stored.ts";

export interface ChainParts {
  settings: Settings;
  rpc: Rpc;
  stored: Stored | undefined;
  ledgers: Ledgers | undefined;
}

const XLM_DECIMALS = 7;

type Ask = (contract: ContractReaderOptions, settings: Settings) => Promise<Finding[]>;

const CONTRACTS: Record<StreamName, { topic: string; ask: Ask }> = {
  tips: { topic: "Tip-splitter", ask: askTipSplitter },
  invoices: { topic: "Invoice contract", ask: askInvoiceContract },
};

export async function checkContracts(parts: ChainParts): Promise<Report> {
  const report: Report = {};
  for (const stream of STREAM_NAMES) {
    report[CONTRACTS[stream].topic] = await checkContract(stream, parts);
  }
  return report;
}

/** Nothing, for a product that is off. */
async function checkContract(
  stream: StreamName,
  { settings, rpc, stored, ledgers }: ChainParts,
): Promise<Finding[]> {
  const { id: idSetting, start: startSetting } = contractSettings[stream];
  const { ask } = CONTRACTS[stream];
  const contractId = settings[idSetting];
  if (contractId === undefined) return [];
  const answers = ledgers
    ? await ask({ rpc, contractId, passphrase: settings.NETWORK_PASSPHRASE }, settings).catch(
        asFault(`Check that ${idSetting} is this kind of contract, deployed on this network.`),
      )
    : [warning("It was not asked, since no RPC node answers.", "Fix RPC first.")];
  const start = { setting: startSetting, ledger: settings[startSetting] };
  const status = stored?.streams[stream];
  return [...answers, ...checkFollowing({ contractId, status, start, ledgers })];
}

async function askInvoiceContract(contract: ContractReaderOptions): Promise<Finding[]> {
  const count = await new InvoiceReader(contract).getInvoiceCount();
  return [ok(`${contract.contractId} answers. Invoices: ${count}.`)];
}

async function askTipSplitter(
  contract: ContractReaderOptions,
  settings: Settings,
): Promise<Finding[]> {
  const token = await new TipSplitterReader(contract).getToken();
  return [
    token === settings.USDC_CONTRACT_ID
      ? ok(`${contract.contractId} answers, and takes tips in USDC_CONTRACT_ID.`)
      : fault(
          "It takes tips in another token than USDC_CONTRACT_ID, so nothing is indexed.",
          `Set USDC_CONTRACT_ID=${token}, or check TIP_SPLITTER_CONTRACT_ID.`,
        ),
    await checkCollection(contract, settings),
  ];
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
  const text = `The collector can spend ${formatAmount(spendable, XLM_DECIMALS)} XLM on fees.`;
  if (spendable >= mostFee) return ok(text);
  return (spendable > 0n ? warning : fault)(text, `Send XLM to ${address}.`);
}
