import { collectorCheck } from "../../billing/collector/check.ts";
import { contractCheck, type ExpectedContract } from "../../chain/contract-check.ts";
import { InvoiceReader } from "../../chain/contracts/invoice.ts";
import { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { judgeFollower } from "../../chain/follower-check.ts";
import type { Rpc } from "../../chain/rpc.ts";
import { streamStatus } from "../../chain/status.ts";
import { channelChecks } from "../../delivery/channel-check.ts";
import {
  contractSettings,
  type StreamName,
  STREAM_NAMES,
} from "../../platform/config/contracts.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { type Check, type CheckParts, fault, ok } from "../../platform/health/check.ts";
import { databaseCheck, diskCheck } from "../../platform/health/database.ts";
import { proxyCheck } from "../../platform/health/proxy.ts";
import { count } from "../../platform/words.ts";

/** What a product adds to the list of checks. */
interface ProductChecks {
  contract(settings: Settings): Pick<ExpectedContract, "title" | "kind" | "knownBy" | "examine">;
  indexerTitle: string;
  others?(parts: CheckParts, contractId: string): Check[];
}

interface Followed {
  stream: StreamName;
  contractId: string;
}

const PRODUCT_CHECKS: Record<StreamName, ProductChecks> = {
  tips: {
    contract: ({ USDC_CONTRACT_ID: wanted }) => ({
      title: "Tip-splitter",
      kind: "a tip-splitter",
      knownBy: "get_token",
      async examine(contract) {
        const token = await new TipSplitterReader(contract).getToken();
        if (token === wanted) return ok("It answers, and takes tips in the expected token.");
        const mismatch = fault(
          "The tip-splitter takes tips in another token than USDC_CONTRACT_ID, so nothing is indexed.",
          `Set USDC_CONTRACT_ID=${token}, or check TIP_SPLITTER_CONTRACT_ID.`,
        );
        return { ...mismatch, stopsStart: true };
      },
    }),
    indexerTitle: "Tips indexer",
    others: (parts, contractId) => [collectorCheck(parts, contractId)],
  },
  invoices: {
    contract: () => ({
      title: "Invoice contract",
      kind: "an invoice contract",
      knownBy: "get_invoice_count",
      async examine(contract) {
        const invoices = await new InvoiceReader(contract).getInvoiceCount();
        return ok(`It answers, and has ${count(invoices, "invoice")}.`);
      },
    }),
    indexerTitle: "Invoices indexer",
  },
};

/** The one list by which health is judged. */
export function healthChecks(parts: CheckParts & { rpc: Rpc }): Check[] {
  const contracts = followed(parts.settings).map((each) => checkOfContract(each, parts));
  return [...contracts, ...storedChecks(parts)];
}

/** It asks the chain, and needs no database. */
export function checkOfContract(
  { stream, contractId }: Followed,
  parts: Omit<CheckParts, "db"> & { rpc: Rpc },
): Check {
  const expected = PRODUCT_CHECKS[stream].contract(parts.settings);
  const setting = contractSettings[stream].id;
  return contractCheck({ ...expected, name: `${stream}_contract`, contractId, setting }, parts);
}

/** Those that read the database, and need no chain. */
export function storedChecks(parts: CheckParts): Check[] {
  const { settings, db } = parts;
  return [
    ...followed(settings).flatMap(({ stream, contractId }) => [
      {
        name: `${stream}_indexer`,
        title: PRODUCT_CHECKS[stream].indexerTitle,
        run: async () => judgeFollower(await streamStatus(db, stream), parts),
      },
      ...(PRODUCT_CHECKS[stream].others?.(parts, contractId) ?? []),
    ]),
    ...channelChecks(parts),
    databaseCheck(parts),
    ...(settings.DATABASE_URL === undefined ? [diskCheck(settings.DATA_DIR)] : []),
    proxyCheck(parts),
  ];
}

export function followed(settings: Settings): Followed[] {
  return STREAM_NAMES.flatMap((stream) => {
    const contractId = settings[contractSettings[stream].id];
    return contractId === undefined ? [] : { stream, contractId };
  });
}
